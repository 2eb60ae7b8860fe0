"""The answer that needs no model, and whether a written one is any better."""

from citewise.agent.conflicts import rival_quotes
from citewise.agent.evidence import Evidence, asked_of, grade_of
from citewise.agent.quoting import Quote, choose_quotes
from citewise.agent.replies import reply
from citewise.agent.surveys import SURVEYS, condition_of, spread
from citewise.agent.turn import Turn
from citewise.answer import Citation
from citewise.checking.layout import strip_markers
from citewise.library.grading import scored
from citewise.text.excerpts import excerpts
from citewise.text.sentences import sentences

_OPENINGS = 8
_TOOL_QUOTES = 3
# In the reranker's logits, for the answer read as a reply to the question.
_LEAST_ON_WEAK_EVIDENCE = -2.0
_BEHIND_THE_QUOTATION = 2.0


def quotations(turn: Turn) -> list[Quote]:
    """Empty unless the local grade alone would answer, whatever a model's grade said."""
    evidence, score = turn.evidence, turn.view.logits
    if turn.state["intent"] == "summary":
        openings = (_opening(item) for item in spread(evidence, _OPENINGS))
        quotes = [quote for quote in openings if quote]
        turn.set(note=survey_note(turn, "openings", len(quotes)))
        return quotes
    strong = [item for item in evidence if _is_strong(turn, item)]
    if turn.state["intent"] == "each":
        condition = condition_of(turn.question)
        return [choose_quotes(condition, [item], score)[0] for item in strong]
    results = [item.passage for item in evidence if item.passage.kind == "tool"]
    if results:
        return [Quote(passage=passage, text=passage.text) for passage in results[:_TOOL_QUOTES]]
    best = evidence[: turn.context.top_k]
    quotes = choose_quotes(turn.question, best, score) if strong else []
    return quotes + rival_quotes(asked_of(turn.question, evidence), quotes, best)


def answers_the_question(turn: Turn, answer: str, citations: list[Citation]) -> bool:
    """A weak model copies true sentences that answer nothing, and each of them verifies."""
    if turn.state["intent"] in SURVEYS or turn.state["route"] == "tools":
        return True
    quotes = [quote.text for quote in quotations(turn)]
    if any(each.quote in quote or quote in each.quote for each in citations for quote in quotes):
        return True
    text, score = strip_markers(answer), turn.view.logits
    written = max(score(turn.question, [text, *sentences(text)]))
    if not quotes:
        return written >= _LEAST_ON_WEAK_EVIDENCE
    return written >= max(score(turn.question, quotes)) - _BEHIND_THE_QUOTATION


def survey_note(turn: Turn, kind: str, count: int) -> str:
    evidence = turn.evidence
    return reply(kind, turn.question, count, len(evidence), evidence[0].passage.source)


def _is_strong(turn: Turn, item: Evidence) -> bool:
    return scored(item.passage, grade_of(item)).score >= turn.context.score_threshold


def _opening(item: Evidence) -> Quote | None:
    text = item.passage.text
    parts = excerpts(text)
    return Quote(passage=item.passage, text=text[slice(*parts[0].span)]) if parts else None
