"""Choose a reader by the file's extension. Each is a function from bytes to a Document."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import cast

from citewise.core.errors import UnreadableFileError
from citewise.documents.commands import with_listings
from citewise.documents.dating import dated
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.grids.captions import with_captions
from citewise.documents.secrets import blank_secrets

# A module's `read`, or the function after the colon. They are named, not imported, as their
# libraries take seconds to load.
_EXTENSIONS = {
    "code": (
        *".c .cc .cpp .cs .css .dart .go .gradle .h .hpp .java .js .jsx .kt .lua .m .mjs".split(),  # noqa: SIM905
        *".php .pl .proto .py .r .rb .rs .scala .sql .svelte .swift .ts .tsx .vue".split(),  # noqa: SIM905
        *(".bash", ".bat", ".ps1", ".sh", ".zsh", ".log", ".yaml", ".yml"),
        *(".cfg", ".conf", ".ini", ".properties", ".tf", ".toml"),
    ),
    "data:read_json": (".json", ".jsonl", ".ndjson"),
    "data:read_notebook": (".ipynb",),
    "data:read_xml": (".xml",),
    "mail:read_eml": (".eml",),
    "mail:read_msg": (".msg",),
    "office.old_formats:read_doc": (".doc",),
    "office.old_formats:read_ppt": (".ppt",),
    "office.old_formats:read_rtf": (".rtf",),
    "office.old_formats:read_xls": (".xls",),
    "office.opendocument": (".odt", ".ods", ".odp"),
    "delimited": (".csv", ".tsv"),
    "office.docx": (".docx",),
    "epub": (".epub",),
    "html": (".html", ".htm", ".xhtml"),
    "images": (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"),
    "markdown": (".md", ".markdown", ".mdx"),
    "pdf.reader": (".pdf",),
    "plain": (".txt", ".rst", ".adoc", ".tex"),
    "transcripts": (".vtt", ".srt"),
    "office.pptx": (".pptx",),
    "office.xlsx": (".xlsx", ".xlsm"),
}
READERS = {suffix: module for module, suffixes in _EXTENSIONS.items() for suffix in suffixes}

_BY_NAME = {
    **dict.fromkeys(("readme", "license", "licence", "notice", "changelog", "authors"), "plain"),
    **dict.fromkeys(("makefile", "dockerfile"), "code"),
}
_CONVERT_TO = {".wps": "docx", ".et": "xlsx", ".dps": "pptx"}
_LONGEST_HEADING = 300

MAX_FILE_BYTES = 200_000_000


def reader_for(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if reader := READERS.get(suffix) or _BY_NAME.get(PurePath(name).name.lower()):
        return reader
    cure = "save it as PDF, DOCX, Markdown or .txt"
    if target := _CONVERT_TO.get(suffix):
        cure = f"save it as .{target}, or run `soffice --headless --convert-to {target} FILE`"
    elif suffix == ".caj":
        cure = "download the PDF edition from CNKI, or print it to PDF from CAJViewer"
    kind = f"{suffix} files" if suffix else "files without an extension"
    raise UnreadableFileError(f"{kind} are not supported; {cure}")


def as_read(name: str, data: bytes) -> Document:
    """What the format's own reader gives."""
    module, _, function = reader_for(name).partition(":")
    read = getattr(import_module(f"citewise.documents.formats.{module}"), function or "read")
    return cast(Document, read(data))


def read_document(name: str, data: bytes) -> Document:
    """The title is the document's own, or a heading over all of it."""
    from citewise.documents.figures import with_figures  # Only the readers' processes need Pillow.

    document = dated(blank_secrets(with_figures(as_read(name, data))), name, data)
    title = (document.title or _sole_heading(document))[:_LONGEST_HEADING]
    parts = [part for found in document.parts for part in _with_short_headings(found)]
    return replace(document, title=title, parts=with_captions(with_listings(parts)))


def _with_short_headings(part: Part) -> list[Part]:
    """Every passage under a heading repeats it, so a very long one becomes text."""
    if isinstance(part, Heading) and len(part.text) > _LONGEST_HEADING:
        return [replace(part, text=part.text[:_LONGEST_HEADING]), Block(part.text)]
    return [part]


def _sole_heading(document: Document) -> str:
    """With several top-level headings, the first names only its own section."""
    top = [part for part in document.parts if isinstance(part, Heading) and part.level == 1]
    return top[0].text if len(top) == 1 and top[0] in document.parts[:3] else ""
