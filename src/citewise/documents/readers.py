"""Choose a reader by the file's extension. Each is a module with `read(bytes) -> Document`."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from citewise.documents.document import Document, Heading
from citewise.documents.grids.captions import with_captions
from citewise.errors import UnreadableFileError

# Modules are named, not imported, as their libraries take seconds to load.
_EXTENSIONS = {
    "delimited": (".csv", ".tsv"),
    "docx": (".docx",),
    "epub": (".epub",),
    "html": (".html", ".htm", ".xhtml"),
    "images": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"),
    "markdown": (".md", ".markdown"),
    "pdf.reader": (".pdf",),
    "plain": (".txt", ".rst"),
    "pptx": (".pptx",),
    "xlsx": (".xlsx", ".xlsm"),
}
READERS = {suffix: module for module, suffixes in _EXTENSIONS.items() for suffix in suffixes}

_CONVERT_TO = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".wps"), "docx"),
    **dict.fromkeys((".xls", ".ods", ".et"), "xlsx"),
    **dict.fromkeys((".ppt", ".odp", ".dps"), "pptx"),
}


def reader_for(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix in READERS:
        return READERS[suffix]
    cure = "save it as PDF, DOCX, Markdown or .txt"
    if target := _CONVERT_TO.get(suffix):
        cure = f"save it as .{target}, or run `soffice --headless --convert-to {target} FILE`"
    elif suffix == ".caj":
        cure = "download the PDF edition from CNKI, or print it to PDF from CAJViewer"
    kind = f"{suffix} files" if suffix else "files without an extension"
    raise UnreadableFileError(f"{kind} are not supported; {cure}")


def read_document(name: str, data: bytes) -> Document:
    """The title is the document's own, or a heading over all of it."""
    document: Document = import_module(f"citewise.documents.formats.{reader_for(name)}").read(data)
    title = document.title or _sole_heading(document)
    return replace(document, title=title, parts=with_captions(document.parts))


def _sole_heading(document: Document) -> str:
    """With several top-level headings, the first names only its own section."""
    top = [part for part in document.parts if isinstance(part, Heading) and part.level == 1]
    return top[0].text if len(top) == 1 and top[0] in document.parts[:3] else ""
