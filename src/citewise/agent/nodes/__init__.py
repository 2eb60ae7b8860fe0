"""One file for each node. Its signature names the nodes that may follow and what it changes."""

from typing import Generic, Literal, TypeVar

End = Literal["__end__"]
Next = TypeVar("Next", bound=str)
Changes = TypeVar("Changes")


class Go(Generic[Next, Changes]):
    """A node's result: the next node, and updates to the groups of the state."""

    def __init__(self, to: Next, *changes: Changes) -> None:
        self.to, self.changes = to, changes
