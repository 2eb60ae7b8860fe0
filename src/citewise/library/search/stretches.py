"""Match small, answer whole: the stretch of its section around a passage."""

from collections.abc import Container, Iterable, Sequence
from itertools import accumulate

from citewise.library.storage.passages import Passages
from citewise.library.storage.records import StoredPassage
from citewise.text.sentences import Span
from citewise.text.tables import top_of_table
from citewise.text.units import widened

STRETCH_BYTES = 1500

_NEAR = 2  # Passages on either side.
_FAR = 14  # Enough for the longest procedure that is kept whole.


class Stretches:
    """Remembers the passages that it has fetched, so keep it for one step only."""

    def __init__(self, passages: Passages) -> None:
        self._passages = passages
        self._known: dict[tuple[str, int], StoredPassage | None] = {}

    def neighbours(self, passages: Sequence[StoredPassage]) -> list[list[StoredPassage]]:
        """Each passage among those next to it in its section."""
        self._fetch(passages, _NEAR)
        return [self._run(passage, _NEAR, ()) for passage in passages]

    def opening(self, passage: StoredPassage) -> StoredPassage:
        """The first passage of its section, unless that is far away."""
        self._fetch([passage], _FAR)
        first = self._run(passage, _FAR, ())[0]
        return passage if is_table(first) or passage.position - first.position == _FAR else first

    def around(
        self, passages: Sequence[StoredPassage], most: int, size: int = STRETCH_BYTES
    ) -> list[StoredPassage]:
        """A stretch for each passage, until `most` differ. One in an earlier stretch shares it."""
        found: list[StoredPassage] = []
        taken: set[str] = set()
        for passage in passages:
            earlier = (
                s for s in found if s.shares_section_with(passage) and passage.text in s.text
            )
            stretch = next(earlier, None)
            if stretch is None and len({each.id for each in found}) == most:
                break
            found.append(stretch or self._grown(passage, taken, size))
        return found

    def _grown(self, passage: StoredPassage, taken: set[str], size: int) -> StoredPassage:
        self._fetch([passage], _NEAR)
        if len(self._run(passage, _NEAR, taken)) > 1:
            self._fetch([passage], _FAR)
        run = self._run(passage, _FAR, taken)
        if len(run) == 1:
            taken.add(passage.id)
            return passage
        whole, spans = joined(run)
        start, end = widened(whole.text, spans[run.index(passage)], size)
        taken.update(p.id for p, (a, b) in zip(run, spans, strict=True) if start <= a and b <= end)
        place = {"position": passage.position, "page": passage.page}
        return part_of(whole, (start, end)).model_copy(update=place)

    def _run(
        self, passage: StoredPassage, reach: int, taken: Container[str]
    ) -> list[StoredPassage]:
        """A table is answered by its rows, so it does not grow. Prose may take in a small one."""
        run = [passage]
        for step in () if passage.kind != "document" or is_table(passage) else (-1, 1):
            for distance in range(1, reach + 1):
                other = self._known.get((passage.version, passage.position + step * distance))
                if not other or other.id in taken or not can_join(passage, other):
                    break
                run.insert(len(run) if step > 0 else 0, other)
        return run

    def _fetch(self, passages: Iterable[StoredPassage], reach: int) -> None:
        wanted = {
            (passage.version, position)
            for passage in passages
            if passage.kind == "document" and not is_table(passage)
            for position in range(max(0, passage.position - reach), passage.position + reach + 1)
        } - self._known.keys()
        if wanted:
            self._known |= dict.fromkeys(wanted)
            self._known |= {(p.version, p.position): p for p in self._passages.at(wanted)}


def is_table(passage: StoredPassage) -> bool:
    return bool(passage.share or passage.sheet or passage.rows or top_of_table(passage.text))


def can_join(prose: StoredPassage, other: StoredPassage) -> bool:
    """Each part of a long table repeats its header, so the joined text would not be verbatim."""
    return other.shares_section_with(prose) and not (other.share or other.rows)


def joined(run: Sequence[StoredPassage]) -> tuple[StoredPassage, list[Span]]:
    """Neighbours as one passage, and where in it each of them lies."""
    texts = [passage.joint * bool(index) + passage.text for index, passage in enumerate(run)]
    ends = accumulate(map(len, texts))
    spans = [(end - len(p.text), end) for p, end in zip(run, ends, strict=True)]
    pages = [(span[0], p.page) for p, span in zip(run, spans, strict=True) if p.page]
    return run[0].model_copy(update={"text": "".join(texts), "page_starts": pages}), spans


def joined_rows(parts: Sequence[StoredPassage]) -> StoredPassage:
    """Consecutive parts of a table, under one copy of its caption and header."""
    top = top_of_table(parts[0].text)
    text = top + "\n".join(part.text.removeprefix(top) for part in parts)
    rows = [number for part in parts for number in part.rows]
    return parts[0].model_copy(update={"text": text, "rows": rows})


def part_of(whole: StoredPassage, span: Span) -> StoredPassage:
    start, end = span
    pages = [(max(0, at - start), page) for at, page in whole.page_starts if at < end]
    first = next((page for at, page in reversed(pages) if at == 0), whole.page)
    changes = {"text": whole.text[start:end], "page": first, "page_starts": pages}
    return whole.model_copy(update=changes)
