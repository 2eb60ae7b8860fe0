"""What is kept in Qdrant and on disk, and the engines that keep it."""
