"""Make a draft from the evidence: quotations, or text that a chat model writes."""

from typing import Literal

from citewise.agent.evidence.evidence import for_writing
from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import Go
from citewise.agent.state import Drafting
from citewise.agent.turn import Turn


async def generate(turn: Turn) -> Go[Literal["verify"], Drafting]:
    draft = await in_best_mode(turn, lambda mode: mode.generate())
    shown = (passage.id for passage in for_writing(turn.evidence, turn.context.top_k))
    return Go(
        "verify",
        {
            "draft": draft.model_dump(),
            "shown": list(dict.fromkeys([*turn.state["shown"], *shown])),
            "generations": turn.state["generations"] + 1,
        },
    )
