"""The agent loop: one conversation in which a chat model calls tools and then answers."""
