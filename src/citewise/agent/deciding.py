"""The routers. Each returns the label of the edge to take."""

from typing import Literal

from citewise.agent.evidence import for_writing, load
from citewise.agent.state import State
from citewise.agent.surveys import SURVEYS
from citewise.agent.turn import Budget

# Below this score, not even a chat model is asked to answer from the evidence.
FLOOR = 0.1

_MOST_GENERATIONS = 3

GivingUp = Literal["just chat", "try the web", "budget spent or nothing new", "error"]


async def after_route(
    state: State,
) -> Literal["a question", "about whole documents", "small talk", "error"]:
    if state["error"]:
        return "error"
    if state["route"] == "chat":
        return "small talk"
    return "about whole documents" if state["intent"] in SURVEYS else "a question"


async def unless_failed(state: State) -> Literal["done", "error"]:
    return "error" if state["error"] else "done"


async def after_grade(state: State) -> Literal["enough", "weak, partial or a follow-up"] | GivingUp:
    budget = Budget(state)
    unadvised = state["intent"] is None and budget.can_advise
    if state["error"]:
        return "error"
    if unadvised and state["follows_up"]:
        return "weak, partial or a follow-up"
    if state["partial"] and is_strong(state):
        return "weak, partial or a follow-up"
    if _worth_answering(state, budget, unadvised):
        return "enough"
    return (
        "weak, partial or a follow-up"
        if unadvised or _may_retry(state, budget)
        else _giving_up(state, budget)
    )


async def after_rewrite(
    state: State,
) -> Literal["new queries", "needs a tool", "about whole documents", "no new query", "error"]:
    if state["error"]:
        return "error"
    if state["intent"] in SURVEYS:
        return "about whole documents"
    if state["route"] == "tools":
        return "needs a tool"
    return "new queries" if state["queries"] else "no new query"


async def after_survey(state: State) -> Literal["read", "about a topic", "done", "error"]:
    if state["error"]:
        return "error"
    if state["status"]:
        return "done"
    return "read" if state["intent"] in SURVEYS else "about a topic"


async def after_plan(state: State) -> Literal["tool calls", "done"]:
    last = state["tool_messages"][-1:]
    return "tool calls" if last and last[0]["type"] == "ai" else "done"


async def after_act(state: State) -> Literal["results", "done"]:
    budget = Budget(state)
    may_plan = state["intent"] == "tools" and budget.can_advise and budget.tool_calls
    return "results" if may_plan else "done"


async def after_verify(state: State) -> Literal["supported", "something missing"] | GivingUp:
    budget = Budget(state)
    if state["error"]:
        return "error"
    if state["status"]:
        return "supported"
    unadvised = state["intent"] is None and budget.can_advise
    may_write = state["generations"] < _most_generations(state)
    if may_write and (unadvised or _may_retry(state, budget)):
        return "something missing"
    return _giving_up(state, budget)


def is_strong(state: State) -> bool:
    threshold = Budget(state).context.score_threshold
    return bool(state["evidence"]) and state["retrieval_score"] >= threshold


def _worth_answering(state: State, budget: Budget, unadvised: bool) -> bool:
    passages = for_writing(load(state["evidence"]), budget.context.top_k)
    unseen = [passage for passage in passages if passage.id not in state["shown"]]
    if not unseen or state["generations"] >= _most_generations(state):
        return False
    if any(passage.kind == "tool" for passage in unseen):
        return True
    if is_strong(state):
        return bool(budget.calls) or not state["missing"]
    # The model gets its say on middling evidence, once it has had the chance to search better.
    outside = any(passage.kind == "web" for passage in unseen)
    floor = min(FLOOR, budget.context.score_threshold)
    return bool(budget.calls) and not unadvised and (outside or state["retrieval_score"] >= floor)


def _most_generations(state: State) -> int:
    return _MOST_GENERATIONS - state["web_left"]


def _may_retry(state: State, budget: Budget) -> bool:
    searching = state["intent"] in (None, "documents") and state["route"] == "rag"
    return searching and budget.can_retry


def _giving_up(state: State, budget: Budget) -> GivingUp:
    if state["tool_outage"]:
        return "error"
    if state["intent"] == "chat" and budget.calls:
        return "just chat"
    return (
        "try the web" if state["web_left"] and budget.tool_calls else "budget spent or nothing new"
    )
