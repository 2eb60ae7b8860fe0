"""Context windows: a small passage is matched, and the text around it in its section answers."""

from collections.abc import Container, Iterable, Sequence
from itertools import accumulate

from citewise.core.items import Content, Span
from citewise.core.passage import StoredPassage
from citewise.language.sizes import size_of
from citewise.search.excerpts import widened
from citewise.search.tuning import TUNING
from citewise.store.passages import Passages

_NEAR = 2  # Passages on either side.
_FAR = 14  # Enough for the longest procedure that is kept whole.


class ContextWindows:
    """Remembers the passages that it has fetched, so keep it for one step only."""

    def __init__(self, passages: Passages) -> None:
        self._passages = passages
        self._known: dict[tuple[str, int], StoredPassage | None] = {}

    def neighbours(self, passages: Sequence[StoredPassage]) -> list[list[StoredPassage]]:
        """Each passage among those next to it in its section."""
        self._fetch(passages, _NEAR)
        return [self._run(passage, _NEAR, ()) for passage in passages]

    def around(
        self, passages: Sequence[StoredPassage], most: int, size: int = TUNING.context_window
    ) -> list[StoredPassage]:
        """A window for each passage, until `most` differ. One in an earlier window shares it."""
        found: list[StoredPassage] = []
        taken: set[str] = set()
        self._fetch(passages[:most], _NEAR)
        for passage in passages:
            earlier = (
                s for s in found if s.shares_section_with(passage) and passage.text in s.text
            )
            window = next(earlier, None)
            if window is None and len({each.id for each in found}) == most:
                break
            found.append(window or self._grown(passage, taken, size))
        return found

    def around_words(self, passage: StoredPassage, words: str) -> StoredPassage:
        """A window for words that stand in the passage or near it."""
        self._fetch([passage], _FAR)
        whole, _ = joined(self._run(passage, _FAR, ()))
        if passage.is_table or (start := whole.text.find(words)) < 0:
            return passage
        span = widened(whole.content, (start, start + len(words)), TUNING.context_window)
        return part_of(whole, span).model_copy(update={"position": passage.position})

    def _grown(self, passage: StoredPassage, taken: set[str], size: int) -> StoredPassage:
        self._fetch([passage], _NEAR)
        if len(self._run(passage, _NEAR, taken)) > 1:
            self._fetch([passage], _FAR)
        run = self._run(passage, _FAR, taken)
        if len(run) == 1:
            taken.add(passage.id)
            return passage
        whole, spans = joined(run)
        start, end = widened(whole.content, spans[run.index(passage)], size)
        taken.update(p.id for p, (a, b) in zip(run, spans, strict=True) if start <= a and b <= end)
        place = {"position": passage.position, "page": passage.page}
        return part_of(whole, (start, end)).model_copy(update=place)

    def _run(
        self, passage: StoredPassage, reach: int, taken: Container[str]
    ) -> list[StoredPassage]:
        """A table is answered by its rows, so it does not grow. Prose may take in a small one."""
        run = [passage]
        for step in () if passage.kind != "document" or passage.is_table else (-1, 1):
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
            if passage.kind == "document" and not passage.is_table
            for position in range(max(0, passage.position - reach), passage.position + reach + 1)
        } - self._known.keys()
        if wanted:
            self._known |= dict.fromkeys(wanted)
            self._known |= {(p.version, p.position): p for p in self._passages.at(wanted)}


def can_join(prose: StoredPassage, other: StoredPassage) -> bool:
    """Each part of a long table repeats its header, so the joined text would not be verbatim."""
    return other.shares_section_with(prose) and not (other.share or other.rows)


def joined(run: Sequence[StoredPassage]) -> tuple[StoredPassage, list[Span]]:
    """Neighbours as one passage, and where in it each of them lies."""
    sizes = (len(p.text) + (len(p.joint) if index else 0) for index, p in enumerate(run))
    spans = [(end - len(p.text), end) for p, end in zip(run, accumulate(sizes), strict=True)]
    pages = [(span[0], p.page) for p, span in zip(run, spans, strict=True) if p.page]
    whole = Content.joined((passage.joint, passage.content) for passage in run)
    lines = [
        (span[0] + at, n) for p, span in zip(run, spans, strict=True) for at, n in p.line_starts
    ]
    areas = tuple(dict.fromkeys(area for passage in run for area in passage.areas))
    return run[0].holding(whole, page_starts=pages, line_starts=lines, areas=areas), spans


def joined_rows(parts: Sequence[StoredPassage]) -> StoredPassage:
    """Consecutive parts of a table, under one copy of its caption and header."""
    return parts[0].holding(parts[0].content.under_top(part.content.body for part in parts))


def part_of(whole: StoredPassage, span: Span) -> StoredPassage:
    start, end = span
    pages = [(max(0, at - start), page) for at, page in whole.page_starts if at < end]
    first = next((page for at, page in reversed(pages) if at == 0), whole.page)
    place = {"page": first, "page_starts": pages, "line_starts": whole.lines_from(start)}
    return whole.holding(whole.content.part(start, end), **place)


def as_sources(passages: Sequence[StoredPassage]) -> list[StoredPassage]:
    """For a chat model to read in order. The neighbouring passages of a section are joined."""
    runs: list[list[StoredPassage]] = []
    for passage in passages:
        run = runs[-1] if runs else []
        has_room = sum(size_of(each.text) for each in (*run, passage)) <= TUNING.longest_source
        if run and has_room and not run[0].is_table and can_join(run[0], passage):
            run.append(passage)
        else:
            runs.append([passage])
    return [joined(run)[0] if len(run) > 1 else run[0] for run in runs]
