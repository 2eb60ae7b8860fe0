"""Score the evidence, decide what the turn does next, and choose what else to try."""

import asyncio
from functools import partial
from typing import Literal

from citewise.agent.guesses import adopt
from citewise.agent.model_mode.calls import with_model
from citewise.agent.model_mode.drafting import grade_by_model
from citewise.agent.model_mode.routing import Rewrite, rewrite_by_model
from citewise.agent.policy import after_grading, guess_wins
from citewise.agent.quote_mode import next_queries
from citewise.agent.turn import Turn
from citewise.core.messages import recognised
from citewise.search.evidence import (
    Query,
    best_passages,
    one_for_each_section,
    untried,
    with_word_match,
    words_of,
)
from citewise.search.grading import scored
from citewise.search.second_hop import open_queries


async def grade(turn: Turn) -> Literal["generate", "rewrite", "abstain"]:
    search, threshold = turn.search, turn.context.score_threshold
    if search.dead_end:
        return "abstain"
    if search.computed or turn.request.coverage != "passages":
        return "generate"
    hops: list[Query] = []
    if any(item.awaits_grade for item in search.evidence):
        hops = await asyncio.to_thread(_grade_locally, turn)
        guess, search.guess = search.guess, None
        if guess and guess_wins(guess, turn.budget):
            adopt(turn, guess)
            return "generate"
        if guess and guess.coverage == "place":
            search.sections = sorted([*search.sections, guess.passages[0]], key=lambda p: -p.score)
        if turn.context.grader == "model" and turn.budget.has_spare_call:
            await with_model(turn, grade_by_model)
    if turn.scope.warning:
        turn.warn(recognised(turn.scope.warning))
    score = search.retrieval_score
    verdict = "weak" if score < threshold else "partial" if hops else "enough"
    words = {"weak": f"below {threshold:.2f}", "partial": "for part of the question"}
    turn.report(f"{score:.2f}, {words.get(verdict, verdict)}", score=score, verdict=verdict)
    action = after_grading(turn.budget, bool(hops), bool(turn.history))
    if action == "answer":
        return "generate"
    if action == "give up":
        return "abstain"
    search.rewrite_for, search.queries = action, hops
    return "rewrite"


def _grade_locally(turn: Turn) -> list[Query]:
    """Returns searches for any part of the question that the evidence leaves open."""
    search, top_k = turn.search, turn.context.top_k
    asked = words_of(turn.question.text, search.evidence, turn.topic)
    if turn.history and turn.history[-1].citations:
        asked.said_before = turn.history[-1].citations[0].highlight
    search.evidence = turn.scope.sections(asked, search.evidence, top_k)
    if turn.context.brief:
        search.evidence = with_word_match(turn.question.sought, search.evidence, turn.scope.grader)
    search.passages = [scored(*best) for best in best_passages(search.evidence, top_k)]
    search.sections = [scored(*best) for best in one_for_each_section(search.evidence)]
    search.retrieval_score = search.passages[0].score
    if search.retry_count == 0 and turn.budget.can_retry and turn.request.route == "rag":
        return untried(open_queries(asked, search.evidence), search.searched)
    return []


async def rewrite(turn: Turn) -> Literal["retrieve", "plan", "grade"]:
    search, request, budget = turn.search, turn.request, turn.budget
    if search.rewrite_for == "second hop":  # `grade` has written the queries already.
        return _search_for(turn, Rewrite(search.queries, is_retry=True))
    may_retry = budget.can_retry and not (search.rewrite_for == "follow-up" and budget.is_strong)
    chosen = await with_model(turn, partial(rewrite_by_model, may_retry=may_retry))
    if chosen is None:
        chosen = Rewrite(
            await asyncio.to_thread(next_queries, turn) if may_retry else [], may_retry
        )
    request.coverage, request.helper = chosen.coverage, chosen.helper
    if chosen.coverage != "passages":
        turn.report(f"the model suggests: {chosen.coverage}")
        return "retrieve"
    if chosen.helper != "documents":
        turn.report(f"the model suggests: {chosen.helper}")
        if chosen.helper == "chat":
            return "grade"  # The evidence gets its say before any chat.
        request.route = "tools"
        return "plan"
    if chosen.question:
        request.question = chosen.question
        search.evidence = [item.ungraded() for item in search.evidence]
    return _search_for(turn, chosen)


def _search_for(turn: Turn, chosen: Rewrite) -> Literal["retrieve", "grade"]:
    search, queries = turn.search, chosen.queries
    turn.report(", ".join(f"“{query.text}”" for query in queries) or "nothing new to search for")
    if not queries:
        search.exhausted |= chosen.is_retry
        return "grade"
    search.queries = queries
    search.retry_count += chosen.is_retry
    return "retrieve"
