"""Understanding a message by rule, before any search."""
