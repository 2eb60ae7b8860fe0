"""Go straight to a place: one that the question names, or where the last answer stopped."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import PurePosixPath

from citewise.agent.question.follow_ups import Exchange
from citewise.agent.question.places import Place
from citewise.library.scope import Scope
from citewise.library.search.stretches import is_table, joined, joined_rows, part_of
from citewise.library.storage.records import StoredPassage
from citewise.text.cues import cue
from citewise.text.labels import spellings
from citewise.text.tables import top_of_table
from citewise.text.terms import content_words, unmatched_words
from citewise.text.units import size_of, widened

READING_BYTES = 2000

_HITS = 20
_DOCUMENTS_TRIED = 4


def passages_at(scope: Scope, place: Place, history: list[Exchange]) -> list[StoredPassage]:
    """In the document that the question names, else the one last cited, else the likeliest."""
    topic = cue("document").sub(" ", place.rest)
    query = f"{spellings(place.label) if place.label else ''} {place.rest}"
    hits = [hit.passage for hit in scope.hits(query, _HITS)]
    cited = {citation.document for exchange in history[-1:] for citation in exchange.citations}
    lacking = {hit.version: len(unmatched_words(topic, _name(hit))) for hit in hits}
    fewest = min(lacking.values(), default=0)
    if place.label is None and fewest == len(content_words(topic)) > 0:
        return []  # "Who wrote Hamlet?" is not about a document's own authors.
    likely = sorted(hits, key=lambda hit: hit.document not in cited)
    versions = dict.fromkeys(hit.version for hit in likely if lacking[hit.version] == fewest)
    found = (place.among(scope.passages_of(v)) for v in list(versions)[:_DOCUMENTS_TRIED])
    return next(filter(None, found), [])


def passages_after(scope: Scope, exchange: Exchange) -> list[StoredPassage]:
    """What follows the last answer's quotation, from the document that it cited first."""
    cited = [c for c in exchange.citations if c.document == exchange.citations[0].document]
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
    left = [part_of(run, (len(run.text) - len(rest), len(run.text)))] * (not is_table(run))
    return [each for each in left if each.text] or runs[index + 1 : index + 2]


def from_the_part_asked(question: str, passages: list[StoredPassage]) -> list[StoredPassage]:
    """In a long place, start where the rest of the question is best matched, if anywhere."""
    if sum(size_of(passage.text) for passage in passages) <= READING_BYTES:
        return passages
    asked = " ".join(unmatched_words(cue("document").sub(" ", question), _name(passages[0])))
    lacking = [len(unmatched_words(asked, passage.text)) for passage in passages]
    is_matched = 2 * min(lacking) < len(content_words(asked)) and len(content_words(asked)) > 1
    return passages[lacking.index(min(lacking)) :] if is_matched else passages


def as_runs(passages: Sequence[StoredPassage]) -> list[StoredPassage]:
    """The prose of each section joined into one passage, and the parts of each table."""

    def key(passage: StoredPassage) -> object:
        top = top_of_table(passage.text)
        table = (top, passage.page) if top else passage.id if is_table(passage) else None
        return passage.section, passage.headings, table

    return [_as_one(list(run)) for _, run in groupby(passages, key)]


def _as_one(run: list[StoredPassage]) -> StoredPassage:
    if not (top := top_of_table(run[0].text)):
        return joined(run)[0]
    parts = [*accumulate(size_of(part.text) - size_of(top) for part in run)]
    return joined_rows(run[: max(1, bisect(parts, READING_BYTES))])


def opening_of(runs: Sequence[StoredPassage], size: int) -> tuple[list[StoredPassage], bool]:
    """As much as `size` bytes hold, and whether that is all."""
    shown: list[StoredPassage] = []
    for run in runs:
        part = run if is_table(run) else part_of(run, widened(run.text, (0, 1), size))
        if shown and size_of(part.text) > size:
            return shown, False
        shown.append(part)
        size -= size_of(part.text)
        if len(part.text) < len(run.text.strip()):
            return shown, False
    return shown, True


def _name(passage: StoredPassage) -> str:
    return f"{passage.title} {PurePosixPath(passage.source).with_suffix('')}".replace("/", " ")
