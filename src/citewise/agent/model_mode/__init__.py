"""What a chat model does: it routes, writes and judges."""
