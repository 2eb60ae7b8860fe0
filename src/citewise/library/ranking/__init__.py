"""Grading how well each passage answers."""
