"""Office files from before 2007, which are converted to today's formats, and RTF."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Literal

import office_oxide
from striprtf.striprtf import rtf_to_text

from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Block, Document, Part
from citewise.documents.formats import delimited, html
from citewise.documents.formats.office import docx, pptx, xlsx
from citewise.documents.grids.tables import GridRow, tables_in

_COMPOUND_FILE = bytes.fromhex("d0cf11e0")
_UNSEEN_IN_RTF = re.compile(r"\{[^{}]{0,400}?\\(?:deleted|strike|striked1|v)(?![a-z\d])[^{}]*\}")
_MAY_BE_MISREAD = {
    "doc": "deleted or hidden text, raised digits, numbering, footnotes and symbols",
    "xls": "times and unusual number formats",
    "ppt": "tables, charts, symbols, struck-out text and raised digits",
    "rtf": "tables, footnotes, symbols and raised digits",
}


def read_doc(data: bytes) -> Document:
    return _read(data, "doc", docx.read)


def read_xls(data: bytes) -> Document:
    return _read(data, "xls", xlsx.read)


def read_ppt(data: bytes) -> Document:
    return _read(data, "ppt", pptx.read)


def read_rtf(data: bytes) -> Document:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableFileError("it is not RTF, despite its name; save it again")
    parts: list[Part] = []
    markup = _UNSEEN_IN_RTF.sub("", data.decode("latin-1"))
    text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    lines = text.split("\n")
    # The library ends each cell with a bar.
    for in_table, group in groupby(lines, lambda line: line.endswith("|")):
        if in_table:
            parts += tables_in([GridRow(line.split("|")[:-1]) for line in group])
        else:
            parts += (Block(line.strip()) for line in group if line.strip())
    return Document(parts, warnings=[_caution("rtf", "docx")])


def _read(
    data: bytes, kind: Literal["doc", "xls", "ppt"], read_new: Callable[[bytes], Document]
) -> Document:
    """Many programs export something else under these names, as Office opens it all the same."""
    if data.startswith(b"PK"):
        return read_new(data)
    if data.lstrip().startswith(b"{\\rtf"):
        return read_rtf(data)
    if not data.startswith(_COMPOUND_FILE):
        is_page = data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
        if is_page or kind == "xls":
            return html.read(data) if is_page else delimited.read(data)
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, f"converted.{kind}x")
        try:
            office_oxide.Document.from_bytes(data, kind).save_as(str(converted))
        except office_oxide.OfficeOxideError as error:
            raise UnreadableFileError(
                f"it is damaged or needs a password ({str(error)[:80]}); save it as .{kind}x"
            ) from None
        document = read_new(converted.read_bytes())
    return replace(document, warnings=[*document.warnings, _caution(kind, f"{kind}x")])


def _caution(kind: str, better: str) -> str:
    return f"in this old format, {_MAY_BE_MISREAD[kind]} may be misread; save it as .{better}"
