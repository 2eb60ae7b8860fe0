"""Two documents that say the same thing with different figures."""

from itertools import combinations

from citewise.agent.evidence import Evidence, grade_of
from citewise.agent.quoting import Quote
from citewise.answer import Citation
from citewise.checking.quantities import same_amount
from citewise.checking.statement import read
from citewise.library.asked import Asked
from citewise.text.excerpts import excerpts

_SAME_WORDING = 0.6
_NEARLY_AS_GOOD = 1.5
_MOST_RIVALS = 3


def rival_quotes(asked: Asked, quotes: list[Quote], evidence: list[Evidence]) -> list[Quote]:
    """What other documents say instead, where nothing in the question chooses between them."""
    if not quotes or evidence[0].lead:
        return []
    first, rivals = quotes[0].passage, []
    ours = [quote.text for quote in quotes if quote.passage.id == first.id]
    for item in evidence:
        other = item.passage
        if (
            other.document != first.document
            and not item.lead
            and grade_of(item) >= grade_of(evidence[0]) - _NEARLY_AS_GOOD
            and asked.lacking(other) <= asked.lacking(first)
        ):
            parts = (other.text[slice(*excerpt.span)] for excerpt in excerpts(other.text))
            found = (part for part in parts if any(disagree(part, text) for text in ours))
            rivals += [Quote(passage=other, text=text) for text in found][:1]
    return [rival for rival in rivals if rival not in quotes][:_MOST_RIVALS]


def in_conflict(citations: list[Citation]) -> bool:
    return any(
        one.document != other.document and disagree(one.quote, other.quote)
        for one, other in combinations(citations, 2)
    )


def disagree(one: str, other: str) -> bool:
    first, second = read(one), read(other)
    words = set(first.words), set(second.words)
    alike = len(words[0] & words[1]) >= _SAME_WORDING * max(1, len(words[0] | words[1]))
    return alike and all(
        any(
            not any(same_amount(figure, rival) for rival in b.quantities) for figure in a.quantities
        )
        for a, b in ((first, second), (second, first))
    )
