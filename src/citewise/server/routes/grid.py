"""A grid, one cell at a time, so that the page can show it growing and can stop it."""

from uuid import UUID

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from citewise.client.grids import MOST_CELLS, blank_grid, cell_text, is_provisional
from citewise.core.answer import Answer, Grid, Json, Sources, Within
from citewise.language.question import checked_question
from citewise.server.admission import client_for
from citewise.server.problems import outward
from citewise.server.routes.requests import LibraryRequest
from citewise.server.shared import library
from citewise.store.sync import page_of_inventory

router = APIRouter(tags=["Grids"])


class Layout(LibraryRequest):
    questions: list[str] = Field(max_length=MOST_CELLS)
    within: Within = None
    earlier: Grid | None = Field(default=None, description="Its cells are kept if they still hold.")


class CellRequest(LibraryRequest):
    question: str
    document: UUID


class Cell(Answer):
    text: str = Field(description="As a saved grid has it.")
    is_provisional: bool = Field(description="It was filled during indexing.")


class Cells(BaseModel):
    questions: list[str]
    rows: list[Json] = Field(description="As a Grid's, but each cell that is filled is a Cell.")


@router.post("/grid")
def lay_out(body: Layout, collection: str | None = None) -> Cells:
    """A row for each document. The cells that are null are still to be asked."""
    documents, _ = page_of_inventory(library.store(body.collection_or(collection)), "", 0, None)
    grid = blank_grid(body.questions, documents, Sources(within=body.within), body.earlier)
    rows = [
        dict(
            row, cells=[c and _shown(c, q) for c, q in zip(row.cells, grid.questions, strict=True)]
        )
        for row in grid.rows
    ]
    return Cells(questions=grid.questions, rows=rows)


@router.post("/grid/cell")
async def fill_in(body: CellRequest, request: Request, collection: str | None = None) -> Cell:
    """Put one question to one document."""
    question = checked_question(body.question)
    context = {"collection": library.name_of(body.collection_or(collection))}
    async with client_for(request.app, request.headers) as client:
        answer = await client.ask_for_a_cell(question, str(body.document), context)
    if answer.error:
        answer.error, _ = outward(answer.error)
        answer.answer = answer.error.message
    return _shown(answer, question)


def _shown(answer: Answer, question: str) -> Cell:
    """Without the evidence that was weighed, as a browser has little room for a large grid."""
    return Cell(
        **answer.model_dump(exclude={"passages"}),
        text=cell_text(answer, question),
        is_provisional=is_provisional(answer),
    )
