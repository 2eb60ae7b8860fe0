import asyncio

from citewise.agent.evidence import Evidence, best_passages, dump, for_writing, graded
from citewise.agent.sources import prompt, sources_section
from citewise.agent.turn import Turn
from citewise.agent.writing import batches_for
from citewise.library.grading import scored
from citewise.models.replies import json_in


async def grade(turn: Turn) -> None:
    """Score the evidence against the user's question. A rewrite would flatter its own results."""
    score, found = turn.state["retrieval_score"], turn.evidence
    if any(item.grade is None for item in found):
        evidence = await asyncio.to_thread(graded, turn.question, found, turn.view.logits)
        passages = [scored(*best) for best in best_passages(evidence, turn.context.top_k)]
        by_model = await _score_by_model(turn, evidence)
        score = passages[0].score if by_model is None else by_model
        turn.set(evidence=dump(evidence), passages=[passage.model_dump() for passage in passages])
    threshold = turn.context.score_threshold
    turn.report(f"{score:.2f}, {'enough' if score >= threshold else f'below {threshold:.2f}'}")
    turn.set(retrieval_score=score)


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
