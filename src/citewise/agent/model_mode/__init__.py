"""The strategy with a chat model, which routes, writes and judges."""
