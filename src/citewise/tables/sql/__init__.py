"""A chat model's own SQL, over the typed tables."""
