"""The ways for a turn to end. Nothing else adds to `messages`."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage

from citewise.agent.evidence.citations import without_markers
from citewise.agent.footers import with_footer
from citewise.agent.phrases import phrase, unknown_reply
from citewise.agent.state import Drafting, Outcome, Search
from citewise.agent.turn import Turn
from citewise.answer import Citation, Failure, Passage, Status, closest
from citewise.tables.loading import has_header


class Ending(Outcome, Search, Drafting, total=False):
    """It also clears the turn's working material, which would make a stored thread large."""


def finished(
    turn: Turn, status: Status, answer: str, citations: Sequence[Citation] = (), note: str = ""
) -> Ending:
    text = "\n\n".join(filter(None, [answer, note or turn.state["note"]]))
    return {**_outcome(turn, status, text, citations), "evidence": [], "draft": None}


def not_known(turn: Turn) -> Ending:
    asked, budget = turn.state["original_query"], turn.budget
    if budget.seconds <= 0:
        turn.warn("The turn reached its deadline.")
    elif turn.state["model_up"] and 0 < turn.context.max_llm_calls <= turn.state["llm_calls"]:
        turn.warn("The turn used all of its model calls.")
    if not turn.state["evidence"]:
        turn.report("the library is empty")
        return finished(turn, "unknown", phrase("empty_library", asked))
    turn.report("the evidence is too weak to answer from")
    if (doubt := turn.state["table_doubt"]) and has_header(turn.evidence[0].passage):
        return finished(turn, "unknown", without_markers(phrase("table_doubt", asked, doubt)))
    return finished(turn, "unknown", unknown_reply(asked, turn.state["searched"], _closest(turn)))


def failed(turn: Turn, failure: Failure, resume_at: str | None) -> Ending:
    """A failed turn keeps its work, so that it can be resumed."""
    turn.report(failure.code, step="fail")
    outcome = _outcome(turn, "failed", failure.message, ())
    return {**outcome, "error": failure.model_dump(), "failed_step": resume_at}


def _outcome(turn: Turn, status: Status, text: str, citations: Sequence[Citation]) -> Ending:
    cited = [citation.model_dump() for citation in citations]
    kept = {
        "status": status,
        "answer": text,
        "citations": cited,
        "question": next((item.wording for item in turn.evidence[:1]), "") or turn.question,
        "warnings": turn.state["warnings"],
        "passages": [each.model_dump() for each in _closest(turn)] if status == "unknown" else [],
    }
    # The reply of a resumed turn takes the place of its error.
    errors = (
        m for m in turn.state["messages"][-1:] if m.response_metadata.get("status") == "failed"
    )
    shown = with_footer(text, citations, turn.state["warnings"], turn.question)
    message = AIMessage(shown, response_metadata=kept, id=next((m.id for m in errors), None))
    return {"status": status, "answer": text, "citations": cited, "messages": [message]}


def _closest(turn: Turn) -> list[Passage]:
    return closest([Passage.model_validate(passage) for passage in turn.state["passages"]])
