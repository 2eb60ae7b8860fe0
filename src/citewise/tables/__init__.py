"""Typed tables, and sums, counts and rankings over them."""
