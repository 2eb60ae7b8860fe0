"""The Qdrant collection: what it stores, how it is kept in line with files, and search."""
