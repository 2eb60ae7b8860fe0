"""One module per step. Nodes act; the edges in graph.py decide."""
