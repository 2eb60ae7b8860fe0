"""The server's one library. It lives apart because a graph's file is imported twice."""

from citewise.library.library import Library

library = Library()
