"""The built-in tools, and what surrounds any tool call."""
