"""What to quote for each kind of question."""

from citewise.agent.evidence.citations import Quote
from citewise.agent.evidence.conflicts import rival_quotes
from citewise.agent.evidence.evidence import grade_of, words_of
from citewise.agent.question.whole_documents import condition_of
from citewise.agent.quote_mode.quotations import choose_quotes
from citewise.agent.quote_mode.summaries import quoted_summary
from citewise.agent.strategy import Draft
from citewise.agent.turn import Turn
from citewise.library.ranking.grading import score_of

_TOOL_QUOTES = 3
_BYTES_FOR_EACH = 200


def quoted_draft(turn: Turn) -> Draft:
    """Empty unless the local grade alone would answer, whatever a model's grade said."""
    evidence, logits = turn.evidence, turn.scope.logits
    if turn.state["reading"] == "summary":
        return quoted_summary(turn.question, [item.passage for item in evidence])
    if turn.state["reading"] == "place":
        return Draft(quotes=[Quote.whole(item.passage) for item in evidence])
    strong = [e for e in evidence if score_of(grade_of(e)) >= turn.context.score_threshold]
    if turn.state["reading"] == "each":
        condition = condition_of(turn.question)
        return Draft(
            quotes=[choose_quotes(condition, [item], logits, _BYTES_FOR_EACH)[0] for item in strong]
        )
    if results := [item.passage for item in evidence if item.passage.kind == "tool"]:
        return Draft(quotes=[Quote(passage=p, text=p.text) for p in results[:_TOOL_QUOTES]])
    if not strong:
        return Draft()
    quotes = choose_quotes(turn.question, evidence, logits)
    asked = words_of(evidence[0].wording or turn.question, evidence)
    return Draft(quotes=quotes + rival_quotes(asked, quotes, evidence[: turn.context.top_k]))
