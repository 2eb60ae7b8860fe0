"""Results as files to take away."""

from uuid import UUID

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from citewise.answering.exporting.files import AnswerFormat, answer_file
from citewise.answering.markdown import conversation_as_markdown
from citewise.client.grids import grid_file
from citewise.core.answer import Answer, Citation, Grid
from citewise.documents.spreadsheets import Format
from citewise.server.admission import client_for
from citewise.server.shared import library
from citewise.tables.saving import table_file

router = APIRouter(tags=["Files"])


class TableRequest(BaseModel):
    citations: list[Citation] = Field(description="Those of the answer, as they came.")
    rows: bool = Field(default=False, description="The rows behind the result, in its place.")
    format: Format = "csv"


class AnswerRequest(BaseModel):
    answer: Answer
    format: AnswerFormat = "docx"


class GridRequest(BaseModel):
    grid: Grid
    format: Format = "csv"


@router.post("/files/answer")
def answer(body: AnswerRequest) -> Response:
    """An answer to hand over, with a note for each of its markers."""
    return _download(answer_file(body.answer, body.format), body.format)


@router.post("/files/table")
def table(body: TableRequest) -> Response:
    """A result that was worked out from a table, in full."""
    return _download(table_file(library, body.citations, body.rows, body.format), body.format)


@router.post("/files/grid")
def grid(body: GridRequest) -> Response:
    """A grid's cells, with their sources."""
    return _download(grid_file(body.grid, body.format), body.format)


@router.get("/files/conversation/{thread_id}")
async def conversation(thread_id: UUID, request: Request) -> Response:
    """A conversation as Markdown, with its sources."""
    async with client_for(request.app, request.headers) as client:
        messages = await client.messages(str(thread_id))
    text = conversation_as_markdown([(m.role, m.content, m.citations) for m in messages])
    return _download(text.encode("utf-8", errors="replace"), "md")


def _download(data: bytes, kind: Format | AnswerFormat) -> Response:
    headers = {"Content-Disposition": f"attachment; filename=citewise.{kind}"}
    return Response(data, headers=headers, media_type="application/octet-stream")
