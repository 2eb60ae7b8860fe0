"""Every passage that holds a text as typed. It reads the stored text, so no tokenizer has a say."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from citewise.core.answer import Matches
from citewise.core.errors import UsageError
from citewise.core.passage import Entry, StoredPassage
from citewise.search.grading import scored
from citewise.search.scope import Scope
from citewise.search.sections import joined

MOST_ON_A_PAGE = 200
_LONGEST = 2000


def matches(scope: Scope, text: str, limit: int, skip: int) -> Matches:
    page, total = exact_hits(scope, text, limit, skip, scope.documents())
    passages = [
        scored(p, 1).model_copy(update={"line": p.line_at(at), "row": p.row_of(p.text[at:])})
        for p, at in page
    ]
    return Matches(
        passages=passages, total=total, next_skip=skip + limit if skip + limit < total else None
    )


def exact_hits(
    scope: Scope, text: str, limit: int, skip: int, documents: list[Entry]
) -> tuple[list[tuple[StoredPassage, int]], int]:
    """One page of passages, each with where its first match begins; and how many there are."""
    if not text.strip() or len(text) > _LONGEST:
        raise UsageError(f"Give 1 to {_LONGEST:,} characters to search for, besides spaces.")
    if not 1 <= limit <= MOST_ON_A_PAGE or skip < 0:
        raise UsageError(
            f"Ask for 1 to {MOST_ON_A_PAGE} passages at a time, skipping none or more."
        )
    page, total = [], 0
    for entry in documents:
        for hit in _in_document(scope.passages_of(entry.version), text):
            if skip <= total < skip + limit:
                page.append(hit)
            total += 1
    return page, total


def _in_document(passages: list[StoredPassage], text: str) -> Iterator[tuple[StoredPassage, int]]:
    """A match that runs on into the next passage is given with both."""
    whole = "".join(each.joint + each.text for each in passages)
    ends = list(accumulate(len(each.joint) + len(each.text) for each in passages))
    at, lead = whole.find(text), len(text) - len(text.lstrip())
    while at >= 0:
        first, last = (bisect_right(ends, n) for n in (at + lead, at + len(text.rstrip()) - 1))
        start = ends[first] - len(passages[first].text)
        yield joined(passages[first : last + 1])[0], max(0, at + lead - start)
        at = whole.find(text, ends[first] - lead)
    headed = {each.headings[-1]: each for each in reversed(passages) if each.headings}
    for heading, passage in reversed(headed.items()):  # A heading is no passage's text.
        if text in heading and text not in passage.text:
            yield passage, 0
