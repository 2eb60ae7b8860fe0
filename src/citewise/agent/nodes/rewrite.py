"""Choose what to try next: other searches, whole documents or tools."""

from typing import Literal

from citewise.agent.evidence.evidence import Query, dump
from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import Go
from citewise.agent.state import Question, Search
from citewise.agent.strategy import Rewrite
from citewise.agent.turn import Turn


class Rewritten(Question, Search, total=False):
    """What `rewrite` may change."""


Result = Go[Literal["retrieve", "plan", "grade"], Rewritten]


async def rewrite(turn: Turn) -> Result:
    state = turn.state
    if state["rewrite_for"] == "second hop":  # `grade` has written the queries already.
        hops = [Query.model_validate(query) for query in state["queries"]]
        return _search_for(turn, Rewrite(hops, is_retry=True), {})
    strong = state["retrieval_score"] >= turn.context.score_threshold
    may_retry = turn.budget.can_retry and not (state["rewrite_for"] == "follow-up" and strong)
    chosen = await in_best_mode(turn, lambda mode: mode.rewrite(may_retry))
    changes: Rewritten = {"reading": chosen.reading, "helper": chosen.helper}
    if chosen.reading != "passages":
        turn.report(f"the model suggests: {chosen.reading}")
        return Go("retrieve", changes)
    if chosen.helper != "documents":
        turn.report(f"the model suggests: {chosen.helper}")
        if chosen.helper == "tools":
            return Go("plan", {**changes, "route": "tools"})
        return Go("grade", changes)  # The evidence gets its say before any chat.
    if chosen.question:
        changes["question"] = chosen.question
        changes["evidence"] = dump(item.ungraded() for item in turn.evidence)
    return _search_for(turn, chosen, changes)


def _search_for(turn: Turn, chosen: Rewrite, changes: Rewritten) -> Result:
    queries = chosen.queries
    turn.report(", ".join(f"“{query.text}”" for query in queries) or "nothing new to search for")
    if not queries:
        return Go("grade", {**changes, "exhausted": turn.state["exhausted"] or chosen.is_retry})
    changes["queries"] = [query.model_dump() for query in queries]
    changes["retry_count"] = turn.state["retry_count"] + chosen.is_retry
    return Go("retrieve", changes)
