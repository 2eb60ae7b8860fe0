"""The pipeline's nodes. Both strategies begin with `retrieve` and `grade`."""

from asyncio import to_thread
from typing import Literal

from citewise.agent.help_desk import find_approved_answers
from citewise.agent.indexing_wait import wait_for_indexing
from citewise.agent.model_calls import with_model
from citewise.agent.pipeline.candidates import propose_candidates
from citewise.agent.pipeline.decisions import NextStep, can_consult, next_step
from citewise.agent.pipeline.model_steps import draft_by_model, grade_by_model, queries_by_model
from citewise.agent.pipeline.quotations import quoted_draft
from citewise.agent.pipeline.searching import queries_by_rule, rank_candidates, search
from citewise.agent.turn import Turn


async def retrieve(turn: Turn) -> Literal["grade"]:
    """Search, and propose any place, table query or list of documents that the question names."""
    await wait_for_indexing(turn)
    is_first = not turn.search.searched
    await to_thread(search, turn)
    if is_first:
        turn.search.candidates = await to_thread(propose_candidates, turn)
        await to_thread(find_approved_answers, turn)
    return "grade"


async def grade(turn: Turn) -> NextStep:
    """Give every candidate its chance of being right, and decide what the turn does next."""
    has_news = await to_thread(rank_candidates, turn)
    if has_news and turn.context.grader == "model" and turn.budget.has_spare_call:
        await with_model(turn, grade_by_model)
    return next_step(turn)


async def rewrite(turn: Turn) -> Literal["retrieve"]:
    """Write new queries, unless `grade` has found a part of the question to search for."""
    state = turn.search
    is_a_retry = turn.budget.can_retry  # A follow-up is reworded even with no retries left.
    state.queries = (
        state.queries
        or await with_model(turn, queries_by_model)
        or await to_thread(queries_by_rule, turn)
    )
    state.retry_count += is_a_retry and bool(state.queries)
    names = [f"“{query.text}”" for query in state.queries]
    turn.report(", ".join(names) or "nothing new to search for", names=names)
    return "retrieve"


async def generate(turn: Turn) -> Literal["verify"]:
    """The chat model writes or chooses. Without one, the best candidate is quoted."""
    draft = await with_model(turn, draft_by_model) if can_consult(turn) else None
    turn.drafting.draft = draft or await to_thread(quoted_draft, turn)
    return "verify"
