"""The edge out of a node. It decides nothing, and only reads what the node put in `next_node`."""

from collections.abc import Callable

from citewise.agent.state import State
from citewise.agent.stored_turns import missing_keys


def router(edges: dict[str, str]) -> Callable[[State], list[str]]:
    def next_node(state: State) -> list[str]:
        """The label of the edge to take. With none, as after a failure, the run ends."""
        chosen = (state | missing_keys(state))["next_node"]
        return [edges[chosen]] if chosen in edges else []

    return next_node
