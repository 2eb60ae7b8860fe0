"""Office files from before 2007, which are converted to today's formats, and RTF."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Literal, TypeVar

import office_oxide
from striprtf.striprtf import rtf_to_text

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive, with_members
from citewise.documents.document import Block, Document, Part
from citewise.documents.formats import delimited, html
from citewise.documents.formats.office import docx, pptx, xlsx
from citewise.documents.formats.office.hidden_cells import in_old_workbook
from citewise.documents.formats.office.old_slides import hidden_slides
from citewise.documents.formats.office.old_word import with_stand_ins
from citewise.documents.grids.tables import GridRow, tables_in
from citewise.documents.readers import as_read

Kind = Literal["doc", "xls", "ppt"]
Hidden = TypeVar("Hidden")

_COMPOUND_FILE = bytes.fromhex("d0cf11e0")
_UNSEEN_IN_RTF = re.compile(r"\{[^{}]{0,400}?\\(?:deleted|strike|striked1|v)(?![a-z\d])[^{}]*\}")
_RAISED_IN_RTF = re.compile(r"(\\super(?:\s*\\[a-z]+-?\d*)*\s+)(?=-?\d)")
_MAY_BE_MISREAD = {
    "doc": notice("old_word_marks"),
    "xls": notice("old_excel"),
    "ppt": notice("old_slides"),
    "rtf": notice("old_rich_text_marks"),
}


def read_doc(data: bytes) -> Document:
    if not data.startswith(_COMPOUND_FILE) and b"mime-version:" in data[:2000].lower():
        return as_read("export.mhtml", data)  # As Confluence's "Export to Word" is.
    return _read(data, "doc", docx.read)


def read_xls(data: bytes) -> Document:
    return _read(data, "xls", lambda new: xlsx.read(new, _hidden_in(data, "xls", in_old_workbook)))


def read_ppt(data: bytes) -> Document:
    return _read(data, "ppt", lambda new: pptx.read(new, _hidden_in(data, "ppt", hidden_slides)))


def _hidden_in(data: bytes, kind: Kind, find: Callable[[bytes], Hidden]) -> Hidden | None:
    try:
        return find(data) if data.startswith(_COMPOUND_FILE) else None
    except Exception:  # noqa: BLE001 - The converter reads files that these parsers give up on.
        raise UnreadableFileError(
            notice("hidden_cells_unknown").then(notice("save_as", f".{kind}x"))
        ) from None


def read_rtf(data: bytes) -> Document:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableFileError(notice("file_misnamed", "RTF").then(notice("save_again")))
    parts: list[Part] = []
    markup = _RAISED_IN_RTF.sub(r"\1^", _UNSEEN_IN_RTF.sub("", data.decode("latin-1")))
    text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    lines = text.split("\n")
    # The library ends each cell with a bar.
    for in_table, group in groupby(lines, lambda line: line.endswith("|")):
        if in_table:
            parts += tables_in([GridRow(line.split("|")[:-1]) for line in group])
        else:
            parts += (Block(line.strip()) for line in group if line.strip())
    return Document(parts, warnings=[_caution("rtf", "docx")])


def _read(data: bytes, kind: Kind, read_new: Callable[[bytes], Document]) -> Document:
    """Many programs export something else under these names, as Office opens it all the same."""
    if data.startswith(b"PK"):
        return read_new(data)
    if data.lstrip().startswith(b"{\\rtf"):
        return read_rtf(data)
    if not data.startswith(_COMPOUND_FILE):
        is_page = data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
        if is_page or kind == "xls":
            return html.read(data) if is_page else delimited.read(data)
    try:
        document = read_new(_converted_doc(data) if kind == "doc" else _converted(data, kind))
    except office_oxide.OfficeOxideError as error:
        raise UnreadableFileError(
            notice("file_damaged_or_password", str(error)[:80]).then(notice("save_as", f".{kind}x"))
        ) from None
    return replace(document, warnings=[*document.warnings, _caution(kind, f"{kind}x")])


def _converted(data: bytes, kind: Kind) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, f"converted.{kind}x")
        office_oxide.Document.from_bytes(data, kind).save_as(str(converted))
        return converted.read_bytes()


def _converted_doc(data: bytes) -> bytes:
    plain_text = office_oxide.Document.from_bytes(data, "doc").plain_text()
    marked, stand_in = with_stand_ins(data, plain_text)
    archive = open_archive(_converted(marked, "doc"))
    names = (name for name in archive.namelist() if name.endswith(".xml"))
    mended = {name: archive.read(name).replace(stand_in.encode(), b"") for name in names}
    return with_members(archive, mended).getvalue()


def _caution(kind: str, better: str) -> Notice:
    return notice("old_format", _MAY_BE_MISREAD[kind]).then(notice("save_as", f".{better}"))
