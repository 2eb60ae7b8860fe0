"""Go straight to a place: one that the question names, or where the last answer stopped."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import PurePosixPath

from citewise.core.answer import Citation
from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.cues import cue
from citewise.language.labels import Label, labels_in, opening_label, spellings
from citewise.language.question import Place
from citewise.language.sizes import size_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.excerpts import widened
from citewise.search.scope import Scope
from citewise.search.sections import joined, joined_rows, part_of
from citewise.search.tuning import TUNING

_NUMBERED_ALIKE = {"chapter", "section", "article"}
_FRONT_MATTER = 3  # Passages.


_HITS = 20
_DOCUMENTS_TRIED = 4


def _is_front(passage: StoredPassage) -> bool:
    heading = "".join(passage.headings[-1:])
    return not (opening_label(heading) or cue("abstract").fullmatch(heading))


def labelled_among(label: Label | None, passages: Sequence[StoredPassage]) -> list[StoredPassage]:
    """`passages` are one document's, in order. With no label, it is the front that is wanted."""
    if label is None:
        front = [p for p in passages[:_FRONT_MATTER] if p.page == 1 and _is_front(p)]
        return front if front and is_on("authors_in_front") else []
    if label.kind == "page":
        return [passage for passage in passages if str(passage.page) == label.number]
    for exactly in (True, False):
        headed = [p for p in passages if any(_opens(h, label, exactly) for h in p.headings)]
        if found := headed or _entry(passages, label, exactly):
            return found
    return []


def _opens(text: str, label: Label, exactly: bool) -> bool:
    """People say "section 3.2" or "clause 3.2" for whatever the document numbers 3.2."""
    found = opening_label(text)
    if found is None or found.number != label.number:
        return False
    return found.kind == label.kind or (not exactly and {found.kind, label.kind} <= _NUMBERED_ALIKE)


def _entry(passages: Sequence[StoredPassage], label: Label, exactly: bool) -> list[StoredPassage]:
    """From the paragraph that opens with the label: an article, a clause or a caption."""
    for index, passage in enumerate(passages):
        lines = passage.text.split("\n")
        opening = (n for n, line in enumerate(lines) if _opens(line, label, exactly))
        at = next(
            (n for n in opening if not _is_a_step(lines[n]) and not _is_a_mention(lines[n])), None
        )
        if at is not None:
            after = [p for p in passages[index + 1 :] if _goes_on(passage, p, label)]
            rest = lines[at + 1 :]
            end = next((n for n, line in enumerate(rest) if _is_sibling(line, label)), None)
            text = "\n".join([lines[at], *rest[:end]]).strip()
            return [passage.holding(passage.content.find(text)), *(after if end is None else [])]
    return []


def _goes_on(first: StoredPassage, later: StoredPassage, label: Label) -> bool:
    if not later.shares_section_with(first):
        return False
    if label.kind in ("table", "figure"):
        return _opens(later.text, label, exactly=True)
    return first.section > 0 and not _is_sibling(later.text, label) and label.kind == "article"


def _is_sibling(line: str, label: Label) -> bool:
    other = opening_label(line)
    if other is None or other.number.startswith(f"{label.number}."):
        return False
    return not _is_a_step(line) and (
        other.kind == label.kind or ("." in other.number and "." in label.number)
    )


def _is_a_mention(line: str) -> bool:
    """As "Figure 2 shows" is."""
    label = opening_label(line)
    return bool(label and label.kind == "figure") and "".join(line.split()[2:3]).islower()


def _is_a_step(line: str) -> bool:
    """A paragraph that opens with a plain number is a step in some list."""
    label = opening_label(line)
    is_spelt_out = any(label == each for each, _ in labels_in(line))
    return label is not None and "." not in label.number and not is_spelt_out


def passages_at(scope: Scope, place: Place, last_cited: list[Citation]) -> list[StoredPassage]:
    """In the document that the question names, else the one last cited, else the likeliest."""
    topic = cue("document").sub(" ", place.rest)
    query = f"{spellings(place.label) if place.label else ''} {place.rest}"
    hits = [*scope.by_keywords(query)[:_HITS], *(hit.passage for hit in scope.hits(query, _HITS))]
    cited = {citation.document for citation in last_cited}
    lacking = {hit.version: len(unmatched_words(topic, _name(hit))) for hit in hits}
    fewest = min(lacking.values(), default=0)
    if place.label is None and fewest == len(content_words(topic)) > 0:
        return []  # "Who wrote Hamlet?" is not about a document's own authors.
    likely = sorted(hits, key=lambda hit: hit.document not in cited)
    versions = dict.fromkeys(hit.version for hit in likely if lacking[hit.version] == fewest)
    tried = map(scope.passages_of, list(versions)[:_DOCUMENTS_TRIED])
    found = (labelled_among(place.label, passages) for passages in tried)
    return next(filter(None, found), [])


def passages_after(scope: Scope, last_cited: list[Citation]) -> list[StoredPassage]:
    """What follows the last answer's quotation, from the document that it cited first."""
    cited = [each for each in last_cited if each.document == last_cited[0].document]
    entry = next((e for e in scope.documents() if cited and e.id == cited[0].document), None)
    runs = as_runs(scope.passages_of(entry.version)) if entry else []
    stops = [
        (index, run.text.find(citation.quote) + len(citation.quote))
        for index, run in enumerate(runs)
        for citation in cited
        if citation.quote in run.text and citation.heading == run.heading
    ]
    if not stops:
        return []
    index, end = max(stops)
    run = runs[index]
    rest = run.text[end:].lstrip()
    if rest and not run.is_table:
        return [part_of(run, (len(run.text) - len(rest), len(run.text)))]
    return runs[index + 1 : index + 2]


def as_runs(passages: Sequence[StoredPassage]) -> list[StoredPassage]:
    """The prose of each section joined into one passage, and the parts of each table."""

    def key(passage: StoredPassage) -> object:
        top = passage.content.top
        table = (top, passage.page) if top else passage.id if passage.is_table else None
        return passage.version, passage.section, passage.headings, table

    return [_as_one(list(run)) for _, run in groupby(passages, key)]


def _as_one(run: list[StoredPassage]) -> StoredPassage:
    if not (top := run[0].content.top):
        return joined(run)[0]
    parts = [*accumulate(size_of(part.text) - size_of(top) for part in run)]
    return joined_rows(run[: max(1, bisect(parts, TUNING.reading))])


def opening_of(runs: Sequence[StoredPassage], size: int) -> tuple[list[StoredPassage], bool]:
    """As much as `size` bytes hold, and whether that is all."""
    shown: list[StoredPassage] = []
    for run in runs:
        part = run if run.is_table else part_of(run, widened(run.content, (0, 1), size))
        if shown and size_of(part.text) > size:
            return shown, False
        shown.append(part)
        size -= size_of(part.text)
        if len(part.text) < len(run.text.strip()):
            return shown, False
    return shown, True


def _name(passage: StoredPassage) -> str:
    return f"{passage.title} {PurePosixPath(passage.source).with_suffix('')}".replace("/", " ")


def unexplained_share(rest: str, passages: Sequence[StoredPassage]) -> float:
    """Of the words that a question has besides naming a place, those that the place lacks."""
    rest = cue("says").sub(" ", cue("document").sub(" ", rest))
    there = "\n".join([_name(passages[0]), *(each.searchable_text for each in passages)])
    return len(unmatched_words(rest, there)) / (len(content_words(rest)) + 1)
