"""Qdrant Edge in a child process, behind the `QdrantClient` methods that citewise uses."""
