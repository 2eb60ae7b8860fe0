import asyncio

from citewise.agent.advice import Advice, advise
from citewise.agent.conversation import with_earlier_subject
from citewise.agent.deciding import is_strong
from citewise.agent.evidence import Query, dump
from citewise.agent.rewriting import next_queries, unseen
from citewise.agent.turn import Turn


async def rewrite(turn: Turn) -> None:
    """The model's queries if it has any, and otherwise those that need no model."""
    state, advice = turn.state, Advice()
    first_follow_up = state["follows_up"] and state["intent"] is None and turn.budget.can_advise
    strong = is_strong(state) and not state["shown"]
    if strong and state["partial"] and not first_follow_up:
        queries = await asyncio.to_thread(
            next_queries, turn.question, turn.evidence, state["searched"]
        )
        return _search_for(turn, queries, retrying=True)  # Good evidence is not worth a model call.
    if turn.budget.can_advise:
        advice = await advise(turn)
    if state["intent"] is None:
        turn.set(intent=_intent(turn, advice, strong))
    if turn.state["intent"] != "documents":
        turn.report(f"the model suggests: {turn.state['intent']}")
        return turn.set(queries=[], route="tools" if turn.state["intent"] == "tools" else "rag")

    texts = []
    if first_follow_up and advice.question and advice.question != turn.question:
        ungraded = (
            item.model_copy(update={"grade": None, "standout": 0, "passed_over": False})
            for item in turn.evidence
        )
        turn.set(question=advice.question, evidence=dump(ungraded))
        texts.append(advice.question)
    retrying = turn.budget.can_retry and not (first_follow_up and (texts or strong))
    if retrying or first_follow_up:
        texts += [*advice.queries, state["missing"]]
    queries = unseen((Query(text=text) for text in texts), state["searched"])
    if retrying and not queries and not state["retry_count"]:
        earlier = await asyncio.to_thread(lambda: with_earlier_subject(turn.question, turn.history))
        queries = unseen([Query(text=earlier)], state["searched"])
    if retrying and not queries:
        queries = await asyncio.to_thread(
            next_queries, turn.question, turn.evidence, state["searched"]
        )
    return _search_for(turn, queries, retrying)


def _search_for(turn: Turn, queries: list[Query], retrying: bool) -> None:
    state = turn.state
    turn.report(", ".join(f"“{query.text}”" for query in queries) or "nothing new to search for")
    turn.set(
        queries=[query.model_dump() for query in queries],
        retry_count=state["retry_count"] + (retrying and bool(queries)),
        exhausted=state["exhausted"] or (retrying and not queries),
    )


def _intent(turn: Turn, advice: Advice, strong: bool) -> str:
    if advice.route == "chat" and (strong or turn.context.documents_only):
        return "documents"
    if advice.route == "tools" and not (turn.budget.tool_calls and turn.budget.can_advise):
        return "documents"
    return advice.route
