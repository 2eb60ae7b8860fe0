"""What differs between the servers that can run the graph."""
