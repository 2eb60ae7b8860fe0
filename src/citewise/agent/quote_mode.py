"""With no chat model, queries are made by rule and answers are quotations."""

from citewise.agent.turn import Turn
from citewise.answering.citations import CandidateAnswer, Quote, without_markers
from citewise.answering.history import joined
from citewise.answering.other_voices import with_other_voices
from citewise.answering.quoting import choose_quotes
from citewise.answering.rows import is_about_other_rows, names_a_row_and_a_column, needs_many_rows
from citewise.answering.whole_documents import quoted_summary
from citewise.language.question import shortened
from citewise.search.evidence import Evidence, Query, untried, words_of
from citewise.search.second_hop import hop_queries
from citewise.search.tuning import TUNING
from citewise.tables.conditions import take_comparisons
from citewise.tables.marking import Marked
from citewise.tables.question import asks_for_reckoning

_MOST_PARTS = 6  # Any others are named as left out.
_TOOL_QUOTES = 3


def is_part_of_a_sum(turn: Turn, draft: CandidateAnswer) -> bool:
    """Some rows of a sheet would pass for the count or ranking that could not be worked out."""
    if not draft.quotes or turn.request.coverage != "passages":
        return False
    passage, question = draft.quotes[0].passage, turn.question.text
    if passage.kind != "document" or not (passage.share or passage.rows):
        return False
    words = draft.quotes[0].highlight or draft.quotes[0].text
    follows_a_sum = turn.question.leans_back and asks_for_reckoning(turn.topic)
    if turn.search.table_doubt and (follows_a_sum or take_comparisons(Marked(question))):
        return True
    if passage.rows and is_about_other_rows(question, passage, words):
        return True
    return needs_many_rows(question, passage, words) or (
        bool(turn.search.table_doubt) and not names_a_row_and_a_column(question, passage, words)
    )


def first_queries(turn: Turn) -> list[Query]:
    """A question after another is searched for both ways, and the grades choose between them."""
    question, asked = turn.question.text, turn.request.original_query
    if parts := turn.question.parts[:_MOST_PARTS]:
        return [Query(text=shortened(part), share=1) for part in parts]
    own = Query(text=question, in_full="" if asked == question else asked)
    if not turn.history:
        return [own]
    own.nudge, nudge = TUNING.leaning_back if turn.question.leans_back else TUNING.standing_alone
    return [
        own,
        Query(text=joined(question, turn.history), share=TUNING.share_of_wording, nudge=nudge),
    ]


def next_queries(turn: Turn) -> list[Query]:
    """The first kind that has not been tried, from the likeliest to the last resort."""
    searched = turn.search.searched
    asked = words_of(turn.question.text, turn.search.evidence)
    keywords = " ".join(asked.words) if len(searched) == 1 else ""
    return (
        untried([Query(text=turn.drafting.missing)], searched)
        or untried(hop_queries(asked, turn.search.evidence), searched)
        or untried([Query(text=keywords)], searched)
    )


def quoted_draft(turn: Turn) -> CandidateAnswer:
    """Empty unless the local score alone would answer, whatever a model's grade said."""
    question, evidence, logits = turn.question, turn.search.evidence, turn.scope.logits
    if turn.request.coverage == "summary":
        return quoted_summary(question.text, [item.passage for item in evidence])
    if turn.request.coverage == "place":
        return CandidateAnswer(quotes=[Quote.whole(item.passage) for item in evidence])
    strong = [item for item in evidence if item.chance >= turn.context.score_threshold]
    if turn.request.coverage == "each":
        quotes = [
            choose_quotes(question.condition, [e], logits, TUNING.brief_quote)[0] for e in strong
        ]
        for quote in quotes:
            quote.introduction = quote.passage.source
        return CandidateAnswer(quotes=quotes)
    if results := [item.passage for item in evidence if item.passage.kind == "tool"]:
        return CandidateAnswer(
            quotes=[Quote(passage=p, text=p.text) for p in results[:_TOOL_QUOTES]]
        )
    if not strong:
        return CandidateAnswer()
    if turn.context.brief:
        return CandidateAnswer(
            quotes=choose_quotes(question.text, strong[:1], logits, TUNING.brief_quote)[:1]
        )
    if any(item.part for item in strong):
        return _one_for_each_part(turn, strong)
    asked = words_of(evidence[0].wording or question.text, evidence)
    quotes = choose_quotes(question.text, evidence, logits)
    return CandidateAnswer(quotes=with_other_voices(turn.scope, asked, quotes, evidence))


def _one_for_each_part(turn: Turn, strong: list[Evidence]) -> CandidateAnswer:
    quotes: list[Quote] = []
    left = []
    for part in map(shortened, turn.question.parts):
        if not (own := [item for item in strong if item.part == part]):
            left.append(f"“{part}”")
            continue
        found = choose_quotes(part, own[:1], turn.scope.logits)
        found = with_other_voices(turn.scope, words_of(part, turn.search.evidence), found, own)
        fresh = [new for new in found if not any(new.text in old.text for old in quotes)]
        for quote in fresh[:1]:
            quote.introduction = part
        quotes += fresh
    note = turn.say("left_out", turn.say("separator").join(left)) if left else ""
    return CandidateAnswer(quotes=quotes, note=without_markers(note))
