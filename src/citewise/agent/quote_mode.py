"""With no chat model, queries are made by rule and answers are quotations."""

from citewise.agent.turn import Turn
from citewise.answering.citations import CandidateAnswer, Quote, rival_quotes
from citewise.answering.history import joined
from citewise.answering.quoting import choose_quotes
from citewise.answering.rows import needs_many_rows
from citewise.answering.whole_documents import quoted_summary
from citewise.search.evidence import Query, grade_of, untried, words_of
from citewise.search.grading import score_of
from citewise.search.second_hop import hop_queries
from citewise.search.tuning import TUNING
from citewise.tables.conditions import take_comparisons
from citewise.tables.marking import Marked

_TOOL_QUOTES = 3
_BYTES_FOR_EACH = 200


def is_part_of_a_sum(turn: Turn, draft: CandidateAnswer) -> bool:
    """A few rows of a sheet would pass for the sum or ranking that could not be worked out."""
    compares = bool(take_comparisons(Marked(turn.question.text)))
    return bool(turn.search.table_doubt) and any(
        (quote.passage.share or quote.passage.rows)
        and (
            compares
            or needs_many_rows(turn.question.text, quote.passage, quote.highlight or quote.text)
        )
        for quote in draft.quotes[:1]
    )


def first_queries(turn: Turn) -> list[Query]:
    """A question after another is searched for both ways, and the grades choose between them."""
    question, asked = turn.question.text, Query(text=turn.request.original_query)
    if not turn.history:
        return untried([Query(text=question), asked], [])
    alone, together = TUNING.leaning_back if turn.question.leans_back else TUNING.standing_alone
    both = Query(text=joined(question, turn.history), is_wording=True, nudge=together)
    return untried([Query(text=question, nudge=alone), asked, both], [])


def next_queries(turn: Turn) -> list[Query]:
    """The first kind that has not been tried, from the likeliest to the last resort."""
    searched = turn.search.searched
    asked = words_of(turn.question.text, turn.search.evidence)
    keywords = " ".join(asked.words) if len(searched) == 1 else ""
    return (
        untried([Query(text=turn.drafting.missing)], searched)
        or untried([Query(text=turn.question.without_preamble, is_wording=True)], searched)
        or untried(hop_queries(asked, turn.search.evidence), searched)
        or untried([Query(text=keywords)], searched)
    )


def quoted_draft(turn: Turn) -> CandidateAnswer:
    """Empty unless the local grade alone would answer, whatever a model's grade said."""
    evidence, logits = turn.search.evidence, turn.scope.logits
    if turn.request.coverage == "summary":
        return quoted_summary(turn.question.text, [item.passage for item in evidence])
    if turn.request.coverage == "place":
        return CandidateAnswer(quotes=[Quote.whole(item.passage) for item in evidence])
    strong = [e for e in evidence if score_of(grade_of(e)) >= turn.context.score_threshold]
    if turn.request.coverage == "each":
        condition = turn.question.condition
        return CandidateAnswer(
            quotes=[choose_quotes(condition, [item], logits, _BYTES_FOR_EACH)[0] for item in strong]
        )
    if results := [item.passage for item in evidence if item.passage.kind == "tool"]:
        return CandidateAnswer(
            quotes=[Quote(passage=p, text=p.text) for p in results[:_TOOL_QUOTES]]
        )
    if not strong:
        return CandidateAnswer()
    quotes = choose_quotes(turn.question.text, evidence, logits)
    asked = words_of(evidence[0].wording or turn.question.text, evidence)
    return CandidateAnswer(
        quotes=quotes + rival_quotes(asked, quotes, evidence[: turn.context.top_k])
    )
