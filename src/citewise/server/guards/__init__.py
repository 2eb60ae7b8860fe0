"""Middleware, which also covers the platform's own routes."""
