"""Getting documents into the index and out of it."""
