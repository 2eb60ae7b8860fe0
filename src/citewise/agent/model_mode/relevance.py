"""Whether a written answer is to the point."""

from citewise.agent.quote_mode.drafting import quoted_draft
from citewise.agent.turn import Turn
from citewise.answer import Citation
from citewise.checking.layout import strip_markers
from citewise.text.sentences import sentences

# In the reranker's logits, for the answer read as a reply to the question.
_LEAST_ON_WEAK_EVIDENCE = -2.0
_BEHIND_THE_QUOTATION = 2.0


def answers_the_question(turn: Turn, answer: str, citations: list[Citation]) -> bool:
    """A weak model copies true sentences that answer nothing, and each of them verifies."""
    if turn.state["reading"] != "passages" or turn.state["route"] == "tools":
        return True
    quotes = [quote.text for quote in quoted_draft(turn).quotes]
    if any(each.quote in quote or quote in each.quote for each in citations for quote in quotes):
        return True
    text, score = strip_markers(answer), turn.scope.logits
    written = max(score(turn.question, [text, *sentences(text)]))
    if not quotes:
        return written >= _LEAST_ON_WEAK_EVIDENCE
    return written >= max(score(turn.question, quotes)) - _BEHIND_THE_QUOTATION
