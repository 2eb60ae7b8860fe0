"""Export and import, as files that travel in the request and the reply."""

import asyncio
import tempfile
from pathlib import Path

import anyio
from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from citewise.core.access import acting
from citewise.core.report import IngestReport
from citewise.server.shared import library

router = APIRouter(tags=["Library"])


@router.get("/export")
def export(collection: str | None = None) -> FileResponse:
    """A collection, as the ZIP file that `citewise export` writes."""
    folder = tempfile.TemporaryDirectory()
    file = Path(folder.name, "export.zip")
    count = library.export(file, collection=collection)
    headers = {"x-documents": str(count)}
    return FileResponse(file, headers=headers, background=BackgroundTask(folder.cleanup))


@router.put("/import")
async def restore(request: Request, collection: str | None = None) -> IngestReport:
    """Add the documents of an export, which is the body."""
    acting.get().check_can_write()
    name = library.name_of(collection)
    async with anyio.TemporaryDirectory() as folder:
        file = Path(folder, "import.zip")
        async with await anyio.open_file(file, "wb") as output:
            async for part in request.stream():
                await output.write(part)
        report = await asyncio.to_thread(library.import_from, file, name, uploaded=True)
    library.upkeep.tend_soon(name)
    return report
