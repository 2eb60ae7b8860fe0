"""Score the evidence against the user's question, and decide what the turn does next."""

import asyncio
from typing import Literal

from citewise.agent.evidence.evidence import (
    Query,
    best_passages,
    dump,
    for_writing,
    graded,
    untried,
    with_stretches,
    words_of,
)
from citewise.agent.evidence.second_hop import open_queries
from citewise.agent.modes import in_best_mode
from citewise.agent.nodes import Go
from citewise.agent.state import Search
from citewise.agent.strategy import Graded
from citewise.agent.turn import Turn
from citewise.library.ranking.grading import CLEAR_WINNER, grade_for, scored


async def grade(turn: Turn) -> Go[Literal["generate", "rewrite", "abstain"], Search]:
    local, changes = await asyncio.to_thread(_grade_locally, turn)
    if turn.scope.warning:
        turn.warn(turn.scope.warning)
    decision = await in_best_mode(turn, lambda mode: mode.grade(local))
    score, threshold = decision.score, turn.context.score_threshold
    verdict = "weak" if score < threshold else "partial" if local.hops else "enough"
    words = {"weak": f"below {threshold:.2f}", "partial": "for part of the question"}
    turn.report(f"{score:.2f}, {words.get(verdict, verdict)}", score=score, verdict=verdict)
    changes["retrieval_score"] = score
    if decision.action == "answer":
        return Go("generate", changes)
    if decision.action == "give up":
        return Go("abstain", changes)
    hops = [query.model_dump() for query in local.hops]
    return Go("rewrite", {**changes, "rewrite_for": decision.action, "queries": hops})


def _grade_locally(turn: Turn) -> tuple[Graded, Search]:
    """Against the question, never a rewrite, which would flatter its own results."""
    state, context, evidence = turn.state, turn.context, turn.evidence
    score, changes = state["retrieval_score"], Search()
    hops: list[Query] = []
    if is_new := any(item.awaits_grade for item in evidence):
        asked = words_of(turn.question, evidence)
        enough = max(CLEAR_WINNER, grade_for(context.score_threshold))
        evidence = graded(asked, evidence, turn.scope.grader, context.top_k, enough)
        evidence = with_stretches(asked, evidence, turn.scope.stretches, context.top_k)
        passages = [scored(*best) for best in best_passages(evidence, context.top_k)]
        score = passages[0].score
        changes = {"evidence": dump(evidence), "passages": [p.model_dump() for p in passages]}
        first_look = state["retry_count"] == 0 and turn.budget.can_retry
        if first_look and state["route"] == "rag":
            hops = untried(open_queries(asked, evidence), state["searched"])
    usable = for_writing(evidence, context.top_k) if turn.budget.can_draft else []
    unseen = [passage for passage in usable if passage.id not in state["shown"]]
    return Graded(evidence, score, is_new, unseen, hops), changes
