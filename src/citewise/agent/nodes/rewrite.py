import asyncio

from citewise.agent.evidence import Evidence
from citewise.agent.nodes.step import Turn
from citewise.agent.rewriting import next_queries
from citewise.agent.state import Json


async def rewrite(turn: Turn) -> Json:
    evidence = [Evidence.model_validate(item) for item in turn.state["evidence"]]
    queries = await asyncio.to_thread(next_queries, turn.question, evidence, turn.state["searched"])
    turn.report(", ".join(f"“{query.text}”" for query in queries) or "nothing left to try")
    return {
        "queries": [query.model_dump() for query in queries],
        "retry_count": turn.state["retry_count"] + bool(queries),
    }
