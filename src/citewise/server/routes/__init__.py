"""citewise's own HTTP routes."""
