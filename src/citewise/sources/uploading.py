"""An ingest through a server. It is sent the files, and never a path to open."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from citewise.core.answer import Json
from citewise.core.errors import UnreadableFileError
from citewise.core.progress import Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.documents.document import Surroundings
from citewise.sources.contents import load_document
from citewise.sources.file_paths import File, plan
from citewise.sources.folders import list_files
from citewise.sources.vanished import may_have_moved, to_remove

Upload = Callable[[Json, bytes], Awaitable[IngestReport]]
ExpectMoves = Callable[[list[str], list[str]], Awaitable[IngestReport]]  # Ids gone, and new paths.


async def upload_changes(
    paths: Sequence[Path],
    known: list[DocumentInfo],
    upload: Upload,
    expect_moves: ExpectMoves,
    progress: Progress,
    force: bool,
) -> tuple[IngestReport, list[DocumentInfo]]:
    """What was done, and the documents that are still to be removed."""
    listings = await asyncio.to_thread(lambda: [list_files(path) for path in paths])
    work = await asyncio.to_thread(plan, listings, known)
    by_content = {document.revision: document.id for document in known}
    report = IngestReport(
        failed=work.unreadable, warnings=work.warnings, passed_over=work.passed_over
    )
    leaving = await asyncio.to_thread(may_have_moved, known, work.gone)
    if any(document.restricted_to for document in leaving):
        report += await expect_moves([document.id for document in leaving], work.new_paths)
    read: dict[str, str] = {}
    for done, file in enumerate(work.files):
        progress(Update("Uploading", done, len(work.files), "files"))
        try:
            data = await asyncio.to_thread(load_document, file.path)
            revision = hashlib.sha256(data).hexdigest()
            report += (sent := await _send(file, data, revision, by_content, upload))
            read |= {} if sent.failed else {file.source: revision}
        except UnreadableFileError as error:
            report.note_failure(file.source, error.notice, bool(file.known and file.known.revision))
    if work.files:
        progress(Update("Uploading", len(work.files), len(work.files), "files"))
    gone, removal = await asyncio.to_thread(to_remove, listings, known, work.gone, read, force)
    return report + removal, gone


async def _send(
    file: File[DocumentInfo], data: bytes, revision: str, by_content: dict[str, str], upload: Upload
) -> IngestReport:
    old, beside = file.known, await asyncio.to_thread(file.surroundings, data)
    before = old and (old.revision, Surroundings(old.ignored_attachments, old.people))
    if old and before == (revision, beside) and not old.outdated:
        report = IngestReport(unchanged=1)
        report.note_warnings(file.source, old.notices)
        return report
    copy = {"copy_of": by_content[revision]} if revision in by_content else {}
    place = {"root": file.root, "source": file.source, **vars(beside)}
    return await upload(place | copy, data)
