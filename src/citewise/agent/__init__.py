"""The graph. Nodes are thin; the work is in the plain modules beside them."""
