"""The graph that langgraph.json names. The server supplies the checkpointer."""

from citewise.agent.graph import build_graph
from citewise.server.shared import library

graph = build_graph(library=library)
