"""A grid of questions against documents: laying it out, and writing it for a spreadsheet."""

from collections.abc import Sequence

from citewise.answering.checking.drafts import strip_markers
from citewise.core.answer import Answer, DocumentAnswers, Grid, Sources
from citewise.core.errors import UsageError
from citewise.core.messages import notice, phrase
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
        raise UsageError(notice("grid_is_empty"))
    if (count := len(asked) * len(readable)) > MOST_CELLS:
        raise UsageError(notice("grid_too_large", f"{count:,}", f"{MOST_CELLS:,}"))
    known: dict[tuple[str, str, str], tuple[Answer | None, bool]] = {
        (row.document, row.revision, question): (cell, at in row.checked)
        for before in filter(None, [earlier])
        for row in before.rows
        for at, (question, cell) in enumerate(zip(before.questions, row.cells, strict=False))
        if cell and cell.status != "failed" and (at in row.checked or not is_provisional(cell))
    }

    def row_for(document: DocumentInfo) -> DocumentAnswers:
        kept = [known.get((document.id, document.revision, q), (None, False)) for q in asked]
        return DocumentAnswers(
            source=document.source,
            document=document.id,
            revision=document.revision,
            cells=[cell for cell, _ in kept],
            checked=[at for at, (_, is_checked) in enumerate(kept) if is_checked],
        )

    return Grid(questions=asked, rows=list(map(row_for, readable)))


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


def cell_source(
    cell: Answer | None, question: str, is_checked: bool = False, *, with_file: bool = True
) -> str:
    """Where its words are; or where nothing was found, the nearest section."""
    if cell is None:
        return ""
    language, found = language_of(question), cell.citations or cell.related[:1]
    spots = (e.place if with_file else e.place.removeprefix(e.source).lstrip(", ") for e in found)
    pairs = zip(spots, (each.heading for each in found), strict=True)
    places = "; ".join(dict.fromkeys(" · ".join(filter(None, pair)) for pair in pairs))
    marks = [
        phrase("cell_nearest", language, places) if places and not cell.citations else places,
        phrase("cell_checked", language) * is_checked,
        phrase("cell_provisional", language) * (is_provisional(cell) and not is_checked),
    ]
    return " · ".join(filter(None, marks))


def grid_file(grid: Grid, kind: Format) -> bytes:
    language = language_of(" ".join(grid.questions))
    document, source = (phrase(f"heading_{name}", language) for name in ("document", "source"))
    rows = [[document, *(name for question in grid.questions for name in (question, source))]]
    for row in grid.rows:
        rows.append([row.source])
        for at, (cell, question) in enumerate(zip(row.cells, grid.questions, strict=False)):
            rows[-1] += cell_text(cell, question), cell_source(cell, question, at in row.checked)
    return as_file(rows, kind)
