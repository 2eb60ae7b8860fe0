import asyncio

from citewise.agent.evidence import Evidence, best_passages, graded
from citewise.agent.nodes.step import Turn
from citewise.agent.state import Json
from citewise.library.grading import scored


async def grade(turn: Turn) -> Json:
    """Score the evidence against the user's question. A rewrite would flatter its own results."""
    found = [Evidence.model_validate(item) for item in turn.state["evidence"]]
    evidence = await asyncio.to_thread(graded, turn.question, found, turn.library.logits)
    passages = [scored(*best) for best in best_passages(evidence, turn.context.top_k)]
    score = passages[0].score if passages else 0.0
    threshold = turn.context.score_threshold
    turn.report(f"{score:.2f}, {'enough' if score >= threshold else f'below {threshold:.2f}'}")
    return {
        "evidence": [item.model_dump() for item in evidence],
        "passages": [passage.model_dump() for passage in passages],
        "retrieval_score": score,
    }
