import asyncio

from citewise.agent.evidence import Evidence
from citewise.agent.nodes.step import Turn
from citewise.agent.quoting import choose_quotes
from citewise.agent.state import Json


async def generate(turn: Turn) -> Json:
    kept = turn.state["evidence"][: turn.context.top_k]
    evidence = [Evidence.model_validate(item) for item in kept]
    quotes = await asyncio.to_thread(choose_quotes, turn.question, evidence, turn.library.logits)
    turn.report(f"{len(quotes)} quotation{'' if len(quotes) == 1 else 's'}")
    return {"draft": [quote.model_dump() for quote in quotes]}
