"""Answers about whole documents: the catalogue, and a summary in quotations."""

from pathlib import PurePosixPath
from typing import TypeVar

from citewise.answering.citations import DraftAnswer, Quote, without_markers
from citewise.answering.history import Exchange
from citewise.core.answer import Citation
from citewise.core.messages import phrase
from citewise.core.passage import Entry, StoredPassage
from citewise.language.cues import cue
from citewise.language.language import language_of
from citewise.language.names import mentions
from citewise.language.question import Question
from citewise.language.sizes import size_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.look_alikes import is_bibliography, is_contents
from citewise.search.places import as_runs, opening_of

Each = TypeVar("Each")

_ABSTRACT_BYTES = 1400
_CONCLUSION_BYTES = 900
_SECTIONS_BYTES = 1800
_SHORTEST_OPENING = 300  # Less is a title or a list of authors.
_NEARLY_ALL = 0.9  # A heading over this share of a document is its title.
_MOST_SECTIONS = 6
_MOST_HEADINGS = 20
_MOST_HEADING_WORDS = 4


def catalogue(documents: list[Entry]) -> tuple[str, list[Citation]]:
    citations = [
        Citation(
            n=n,
            kind="tool",
            source="catalogue",
            quote=f"{document.source}: {document.title}".removesuffix(": "),
            revision=document.revision,
        )
        for n, document in enumerate(documents, start=1)
    ]
    return "\n".join(f"- {without_markers(c.quote)} [{c.n}]" for c in citations), citations


def spread(items: list[Each], count: int) -> list[Each]:
    """Evenly from start to end."""
    return items if count >= len(items) else [items[i * len(items) // count] for i in range(count)]


def quoted_summary(question: str, passages: list[StoredPassage]) -> DraftAnswer:
    """The abstract and the conclusion; or without them, how each main section begins."""
    runs = [run for run in as_runs(passages) if not (is_bibliography(run) or is_contents(run))]
    runs = runs or passages
    prose = [run for run in runs if not run.is_table] or runs
    half = (len(prose) + 1) // 2
    abstracts = [r for r in prose[:half] if cue("abstract").search(_heading(r) + r.text[:12])]
    endings = [run for run in prose[half:] if cue("conclusion").search(_heading(run))]
    sections = _main_sections(runs)
    if abstracts or endings:
        long = (run for run in prose if size_of(run.text) >= _SHORTEST_OPENING)
        first = abstracts[0] if abstracts else next(long, prose[0])
        chosen = [(first, _ABSTRACT_BYTES), *((run, _CONCLUSION_BYTES) for run in endings[-1:])]
    else:
        firsts = spread(list(sections.values()) or prose, _MOST_SECTIONS)
        chosen = [(run, _SECTIONS_BYTES // len(firsts)) for run in firsts]
    parts = {run.id: opening_of([run], size)[0][0] for run, size in chosen}
    # A list of authors in large type is read as a heading too.
    headings = [name for name, run in sections.items() if size_of(run.text) >= _SHORTEST_OPENING]
    headings = headings if abstracts else list(sections)
    names = phrase("separator", language_of(question)).join(headings[:_MOST_HEADINGS])
    is_all_shown = all(run.id in parts for run in sections.values())
    note = (
        "" if is_all_shown else phrase("outline", language_of(question), passages[0].source, names)
    )
    return DraftAnswer(quotes=list(map(Quote.whole, parts.values())), note=without_markers(note))


def _heading(run: StoredPassage) -> str:
    heading = "".join(run.headings[-1:])
    return f"{heading} " if len(content_words(heading)) <= _MOST_HEADING_WORDS else ""


def _main_sections(runs: list[StoredPassage]) -> dict[str, StoredPassage]:
    """The first run under each heading, at the highest level that has several."""
    for depth in range(max(len(run.headings) for run in runs)):
        under = [run for run in runs if len(run.headings) > depth]
        firsts: dict[str, StoredPassage] = {}
        for run in under:
            first = firsts.setdefault(run.headings[depth], run)
            if size_of(first.text) < _SHORTEST_OPENING <= size_of(run.text):
                firsts[run.headings[depth]] = run
        largest = max(sum(run.headings[depth] == name for run in under) for name in firsts)
        if len(firsts) > 1 and largest <= _NEARLY_ALL * len(runs):
            return firsts
    return {}


def document_meant(
    request: Question, documents: list[Entry], history: list[Exchange]
) -> Entry | None:
    """The one that it names; or if it names nothing, the last one cited or the only one."""
    if topic := request.topic:
        named = [d for d in documents if mentions(request.text, PurePosixPath(d.source).name)]
        named = named or [d for d in documents if not unmatched_words(topic, _names_of(d))]
        return min(named, key=lambda document: len(_names_of(document)), default=None)
    cited = [each.source for exchange in reversed(history) for each in exchange.citations]
    recent = (d for source in cited for d in documents if d.source == source)
    return next(recent, documents[0] if len(documents) == 1 else None)


def _names_of(document: Entry) -> str:
    return f"{document.title} {PurePosixPath(document.source).with_suffix('')}"
