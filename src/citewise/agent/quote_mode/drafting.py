"""What to quote for each kind of question."""

from citewise.agent.evidence.citations import Quote
from citewise.agent.evidence.conflicts import rival_quotes
from citewise.agent.evidence.evidence import Evidence, grade_of, words_of
from citewise.agent.evidence.survey import spread
from citewise.agent.phrases import phrase
from citewise.agent.question.whole_documents import condition_of
from citewise.agent.quote_mode.quotations import choose_quotes
from citewise.agent.strategy import Draft
from citewise.agent.turn import Turn
from citewise.library.ranking.grading import score_of
from citewise.text.excerpts import excerpts

_OPENINGS = 8
_TOOL_QUOTES = 3


def quoted_draft(turn: Turn) -> Draft:
    """Empty unless the local grade alone would answer, whatever a model's grade said."""
    evidence, logits = turn.evidence, turn.scope.logits
    if turn.state["reading"] == "summary":
        return _openings(turn.question, evidence)
    strong = [e for e in evidence if score_of(grade_of(e)) >= turn.context.score_threshold]
    if turn.state["reading"] == "each":
        condition = condition_of(turn.question)
        return Draft(quotes=[choose_quotes(condition, [item], logits)[0] for item in strong])
    if results := [item.passage for item in evidence if item.passage.kind == "tool"]:
        return Draft(quotes=[Quote(passage=p, text=p.text) for p in results[:_TOOL_QUOTES]])
    best = evidence[: turn.context.top_k]
    quotes = choose_quotes(turn.question, best, logits) if strong else []
    return Draft(quotes=quotes + rival_quotes(words_of(turn.question, evidence), quotes, best))


def _openings(question: str, evidence: list[Evidence]) -> Draft:
    quotes = [
        Quote(passage=item.passage, text=item.passage.text[slice(*first.span)])
        for item in spread(evidence, _OPENINGS)
        for first in excerpts(item.passage.text)[:1]
    ]
    note = phrase("openings", question, len(quotes), len(evidence), evidence[0].passage.source)
    return Draft(quotes=quotes, note=note)
