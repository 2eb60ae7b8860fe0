"""A summary in quotations, which follows the document's outline."""

from citewise.agent.evidence.citations import Quote, without_markers
from citewise.agent.evidence.named_places import as_runs, opening_of
from citewise.agent.evidence.survey import spread
from citewise.agent.phrases import phrase
from citewise.agent.strategy import Draft
from citewise.library.ranking.bibliography import is_bibliography_or_contents
from citewise.library.search.stretches import is_table
from citewise.library.storage.records import StoredPassage
from citewise.text.cues import cue
from citewise.text.terms import content_words
from citewise.text.units import size_of

_ABSTRACT_BYTES = 1400
_CONCLUSION_BYTES = 900
_SECTIONS_BYTES = 1800
_SHORTEST_OPENING = 300  # Less is a title or a list of authors.
_NEARLY_ALL = 0.9  # A heading over this share of a document is its title.
_MOST_SECTIONS = 6
_MOST_HEADINGS = 20
_MOST_HEADING_WORDS = 4


def quoted_summary(question: str, passages: list[StoredPassage]) -> Draft:
    """The abstract and the conclusion; or without them, how each main section begins."""
    runs = [run for run in as_runs(passages) if not is_bibliography_or_contents("", run)]
    runs = runs or passages
    prose = [run for run in runs if not is_table(run)] or runs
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
    names = phrase("separator", question).join(headings[:_MOST_HEADINGS])
    is_all_shown = all(run.id in parts for run in sections.values())
    note = "" if is_all_shown else phrase("outline", question, passages[0].source, names)
    return Draft(quotes=list(map(Quote.whole, parts.values())), note=without_markers(note))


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
