import asyncio

from citewise.agent.evidence import Evidence, asked_of, best_passages, dump, for_writing, graded
from citewise.agent.hops import hop_queries, leaves_something_open
from citewise.agent.rewriting import unseen
from citewise.agent.sources import prompt, sources_section
from citewise.agent.turn import Turn
from citewise.agent.writing import batches_for
from citewise.library.grading import CLEAR_WINNER, grade_for, scored
from citewise.models.replies import json_in


async def grade(turn: Turn) -> None:
    """Score the evidence against the user's question. A rewrite would flatter its own results."""
    score, found = turn.state["retrieval_score"], turn.evidence
    turn.set(partial=False)
    if any(item.awaits_grade for item in found):
        evidence = await asyncio.to_thread(_grade_locally, turn, found)
        passages = [scored(*best) for best in best_passages(evidence, turn.context.top_k)]
        by_model = await _score_by_model(turn, evidence)
        score = passages[0].score if by_model is None else by_model
        turn.set(evidence=dump(evidence), passages=[passage.model_dump() for passage in passages])
    threshold = turn.context.score_threshold
    verdict = "weak" if score < threshold else "partial" if turn.state["partial"] else "enough"
    words = {"weak": f"below {threshold:.2f}", "partial": "for part of the question"}
    turn.report(f"{score:.2f}, {words.get(verdict, verdict)}", score=score, verdict=verdict)
    turn.set(retrieval_score=score)


def _grade_locally(turn: Turn, found: list[Evidence]) -> list[Evidence]:
    asked, context = asked_of(turn.question, found), turn.context
    enough = max(CLEAR_WINNER, grade_for(context.score_threshold))
    evidence = graded(asked, found, turn.view.logits, context.top_k, enough)
    first_look = turn.state["retry_count"] == 0 and turn.budget.can_retry
    if first_look and turn.state["route"] == "rag" and leaves_something_open(asked, evidence):
        turn.set(partial=bool(unseen(hop_queries(asked, evidence), turn.state["searched"])))
    return evidence


async def _score_by_model(turn: Turn, evidence: list[Evidence]) -> float | None:
    if turn.context.grader != "model" or not turn.budget.can_advise:
        return None
    sources = sources_section(batches_for(turn, for_writing(evidence, turn.context.top_k))[0])
    reply = await turn.ask_model(
        prompt(turn.context.grade_prompt, sources, f"Question: {turn.question}")
    )
    score = json_in(reply.text).get("score") if reply else None
    if isinstance(score, int | float) and 0 <= score <= 1:
        return float(score)
    turn.warn("The model gave no usable grade, so the local one was used.")
    return None
