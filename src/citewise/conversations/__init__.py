"""Conversations that last: their ids, and the checkpointer that stores them."""
