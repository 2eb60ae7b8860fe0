"""One way to ask, whether the graph runs in a server or in this process."""
