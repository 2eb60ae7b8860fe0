from citewise.agent.citing import cite, write_answer
from citewise.agent.evidence import Evidence
from citewise.agent.nodes.step import Turn, finish
from citewise.agent.quoting import Quote
from citewise.agent.state import Json


async def verify(turn: Turn) -> Json:
    """Let through only what the evidence holds."""
    draft = [Quote.model_validate(quote) for quote in turn.state["draft"]]
    citations = cite(draft, [Evidence.model_validate(item) for item in turn.state["evidence"]])
    turn.report(f"{len(citations)} of {len(draft)} found in the sources")
    warnings = turn.state["warnings"]
    if removed := len(draft) - len(citations):
        warnings = [*warnings, f"{removed} of {len(draft)} quotations were not in their source."]
    if not citations:
        return {"warnings": warnings}
    cited = [citation.model_dump() for citation in citations]
    return finish("answered", write_answer(citations), cited) | {"warnings": warnings}
