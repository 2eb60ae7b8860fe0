"""What is kept: Qdrant collections, original files and conversations."""
