"""Qdrant Edge, the embedded engine, in a child process."""
