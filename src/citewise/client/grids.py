"""A grid of questions against documents: laying it out, and writing it for a spreadsheet."""

from collections.abc import Sequence

from citewise.answering.checking.drafts import strip_markers
from citewise.core.answer import Answer, DocumentAnswers, Grid, Sources
from citewise.core.errors import UsageError
from citewise.core.messages import phrase
from citewise.core.report import DocumentInfo
from citewise.documents.spreadsheets import Format, as_file
from citewise.language.language import language_of
from citewise.language.question import checked_question
from citewise.sources.file_paths import chosen

MOST_CELLS = 2000

_WHILE_INDEXING = {"still_indexing", "vectors_missing"}


def blank_grid(
    questions: Sequence[str], documents: list[DocumentInfo], sources: Sources, earlier: Grid | None
) -> Grid:
    """With the cells of `earlier` whose question and document are as they were."""
    asked = [checked_question(question) for question in questions]
    readable = [each for each in chosen(documents, sources) if each.passages]
    if not asked or not readable:
        raise UsageError("A grid needs a question and a document. Add some with `citewise ingest`.")
    if len(asked) * len(readable) > MOST_CELLS:
        raise UsageError(
            f"That is {len(asked) * len(readable):,} cells, and the limit is {MOST_CELLS:,}. "
            "Ask fewer questions, or choose fewer documents with --in."
        )
    known = {
        (row.document, row.revision, question): cell
        for row in (earlier.rows if earlier else [])
        for question, cell in zip(earlier.questions if earlier else [], row.cells, strict=False)
        if cell and cell.status != "failed" and not is_provisional(cell)
    }
    rows = [
        DocumentAnswers(
            source=d.source,
            document=d.id,
            revision=d.revision,
            cells=[known.get((d.id, d.revision, q)) for q in asked],
        )
        for d in readable
    ]
    return Grid(questions=asked, rows=rows)


def is_provisional(cell: Answer) -> bool:
    return not _WHILE_INDEXING.isdisjoint(cell.warning_codes)


def cell_text(cell: Answer | None, question: str) -> str:
    if cell is None or cell.status == "failed":
        return cell.answer if cell else ""
    if cell.status != "answered":
        return phrase("cell_not_found", language_of(question))
    is_quoted = cell.llm_calls == 0 and not any(each.worked_out for each in cell.citations)
    quoted = (" ".join(each.quote.split()) for each in cell.citations[:1])
    return "".join(quoted) if is_quoted else strip_markers(cell.answer).replace("**", "")


def cell_source(cell: Answer | None, question: str, is_checked: bool = False) -> str:
    """Where its words are; or where nothing was found, the nearest section."""
    if cell is None:
        return ""
    language, found = language_of(question), cell.citations or cell.related[:1]
    places = "; ".join(dict.fromkeys(" · ".join(filter(None, [e.place, e.heading])) for e in found))
    marks = [
        phrase("cell_nearest", language, places) if places and not cell.citations else places,
        phrase("cell_checked", language) * is_checked,
        phrase("cell_provisional", language) * (is_provisional(cell) and not is_checked),
    ]
    return " · ".join(filter(None, marks))


def grid_file(grid: Grid, kind: Format) -> bytes:
    rows = [["document", *(name for question in grid.questions for name in (question, "source"))]]
    for row in grid.rows:
        rows.append([row.source])
        for at, (cell, question) in enumerate(zip(row.cells, grid.questions, strict=False)):
            rows[-1] += cell_text(cell, question), cell_source(cell, question, at in row.checked)
    return as_file(rows, kind)
