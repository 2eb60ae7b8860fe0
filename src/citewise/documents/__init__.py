"""One reader per format, and chunking."""
