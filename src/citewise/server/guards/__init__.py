"""Middleware that refuses a request before it costs anything."""
