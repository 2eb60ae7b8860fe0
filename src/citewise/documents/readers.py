"""Choose a reader by the file's extension. Each is a function from bytes to a Document."""

from contextvars import ContextVar
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import cast

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.clauses import with_clause_headings
from citewise.documents.commands import with_listings
from citewise.documents.conversations import with_conversations
from citewise.documents.dating import dated
from citewise.documents.document import Block, Document, Heading, Part, Row, Surroundings, Table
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
    "mail:read_web_archive": (".mhtml", ".mht"),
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
# In Markdown and web pages, a numbered list is only a list.
_WITH_CLAUSES = {READERS[suffix] for suffix in (".txt", ".pdf", ".docx", ".doc", ".odt", ".rtf")}
_CONVERT_TO = {".wps": "docx", ".et": "xlsx", ".dps": "pptx"}
_CURES = {
    "get_pdf_edition": ".caj",
    "unpack_it": ".zip .mbox .7z .rar .tar .gz .tgz .bz2 .xz .zst",
    "export_as_mailbox": ".pst .ost .olm",
    "export_to_office": ".pages .numbers .gdoc .gsheet .gslides .one",
    "save_a_transcript": ".mp3 .m4a .wav .mp4 .mov .mkv .webm",
}
_LONGEST_HEADING = 300
_LONGEST_CAPTION = 1000

MAX_FILE_BYTES = 200_000_000

# A mail may hold mails, which reach their reader through `as_read` like any other file.
surroundings = ContextVar("surroundings", default=Surroundings())  # noqa: B039 - It is frozen.


def reader_for(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if reader := READERS.get(suffix) or _BY_NAME.get(PurePath(name).name.lower()):
        return reader
    cure = notice("save_as_supported")
    if target := _CONVERT_TO.get(suffix):
        cure = notice(
            "save_or_convert", f".{target}", f"`soffice --headless --convert-to {target} FILE`"
        )
    elif code := next((code for code, own in _CURES.items() if suffix in own.split()), None):
        cure = notice(code)
    cause = notice("file_unsupported", suffix) if suffix else notice("file_no_extension")
    raise UnreadableFileError(cause.then(cure))


def may_have_attachments(name: str) -> bool:
    return READERS.get(PurePath(name).suffix.lower(), "") in ("mail:read_eml", "mail:read_msg")


def as_read(name: str, data: bytes) -> Document:
    """What the format's own reader gives."""
    module, _, function = reader_for(name).partition(":")
    read = getattr(import_module(f"citewise.documents.formats.{module}"), function or "read")
    return cast(Document, read(data))


def read_document(name: str, data: bytes, beside: Surroundings | None = None) -> Document:
    """The title is the document's own, or a heading over all of it."""
    from citewise.documents.figures import with_figures  # Only the readers' processes need Pillow.

    surroundings.set(beside or Surroundings())
    document = as_read(name, data)
    _check_size(document)
    document = replace(document, parts=with_conversations(document.parts))
    document = dated(blank_secrets(with_figures(document)), name, data)
    title = (document.title or _sole_heading(document))[:_LONGEST_HEADING]
    parts = [part for found in document.parts for part in _with_short_headings(found)]
    parts = with_listings(parts)
    parts = with_clause_headings(parts) if reader_for(name) in _WITH_CLAUSES else parts
    return replace(document, title=title, parts=with_captions(parts))


def _check_size(document: Document) -> None:
    """A workbook stores a repeated or merged cell once, so a small file can hold endless text."""
    rows = (row for part in document.parts if isinstance(part, Table) for row in part.rows)
    if sum(sum(map(len, row.cells)) for row in rows) > MAX_FILE_BYTES:
        raise UnreadableFileError(
            notice("file_too_much_text", MAX_FILE_BYTES // 10**6).then(notice("split_it"))
        )


def _with_short_headings(part: Part) -> list[Part]:
    """Every passage repeats its headings and column names, so a very long one becomes text."""
    if isinstance(part, Table):
        return _with_short_labels(part)
    if isinstance(part, Heading) and len(part.text) > _LONGEST_HEADING:
        return [replace(part, text=part.text[:_LONGEST_HEADING]), Block(part.text)]
    return [part]


def _sole_heading(document: Document) -> str:
    """With several top-level headings, the first names only its own section."""
    top = [part for part in document.parts if isinstance(part, Heading) and part.level == 1]
    return top[0].text if len(top) == 1 and top[0] in document.parts[:3] else ""


def _with_short_labels(table: Table) -> list[Part]:
    labels = [table.caption, *table.names]
    short = [table.caption[:_LONGEST_CAPTION], *(name[:_LONGEST_HEADING] for name in table.names)]
    page = table.rows[0].page if table.rows else None
    notes = [Row((), page, written=a) for a, b in zip(labels, short, strict=True) if a != b]
    if not notes:
        return [table]
    shortened = replace(table, caption=short[0], names=short[1:], written_header="")
    return [Table(notes, sheet=table.sheet, is_hidden=table.is_hidden), shortened]
