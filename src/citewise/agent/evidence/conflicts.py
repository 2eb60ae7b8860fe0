"""Two documents, or two tables, that say the same thing with different figures."""

from itertools import combinations

from citewise.agent.evidence.citations import Quote, table_header
from citewise.agent.evidence.evidence import Evidence, grade_of
from citewise.answer import Citation
from citewise.checking.quantities import same_amount
from citewise.checking.statement import read
from citewise.library.ranking.question_words import QuestionWords
from citewise.library.storage.records import StoredPassage
from citewise.text.excerpts import excerpts

_SAME_WORDING = 0.6
_NEARLY_AS_GOOD = 1.5
_MOST_RIVALS = 3


def rival_quotes(
    asked: QuestionWords, quotes: list[Quote], evidence: list[Evidence]
) -> list[Quote]:
    """What other documents say instead, where nothing in the question chooses between them."""
    if not quotes or evidence[0].lead:
        return []
    first = quotes[0].passage
    rivals: list[Quote] = []
    ours = [quote.highlight or quote.text for quote in quotes if quote.passage.id == first.id]
    for item in evidence:
        other = item.passage
        if (
            _origin(other) != _origin(first)
            and not item.lead
            and grade_of(item) >= grade_of(evidence[0]) - _NEARLY_AS_GOOD
            and asked.lacking(other) <= asked.lacking(first)
        ):
            parts = (other.text[slice(*excerpt.span)] for excerpt in excerpts(other.text))
            found = (part for part in parts if any(disagree(part, text) for text in ours))
            closest = sorted(found, key=lambda part: -_likeness(part, ours[0]))[:1]
            rivals += (Quote(passage=other, text=text) for text in closest)
    shown = "\n".join(quote.text for quote in quotes)
    return [rival for rival in rivals if rival.text not in shown][:_MOST_RIVALS]


def in_conflict(citations: list[Citation]) -> bool:
    return any(
        (one.document, one.header) != (other.document, other.header)
        and disagree(one.highlight or one.quote, other.highlight or other.quote)
        for one, other in combinations(citations, 2)
    )


def _origin(passage: StoredPassage) -> tuple[str, str]:
    return passage.document, table_header(passage)


def disagree(one: str, other: str) -> bool:
    first, second = read(one).quantities, read(other).quantities
    return _likeness(one, other) >= _SAME_WORDING and all(
        any(not any(same_amount(figure, rival) for rival in theirs) for figure in ours)
        for ours, theirs in ((first, second), (second, first))
    )


def _likeness(one: str, other: str) -> float:
    first, second = set(read(one).words), set(read(other).words)
    return len(first & second) / max(1, len(first | second))
