"""Choose a reader by the file's extension."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from citewise.documents.document import Document, Heading
from citewise.documents.markdown import read_markdown
from citewise.documents.pdf import read_pdf
from citewise.documents.plain import read_plain
from citewise.errors import UnreadableFileError

Reader = Callable[[bytes], Document]

READERS: dict[str, Reader] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".pdf": read_pdf,
    ".txt": read_plain,
}


def reader_for(name: str) -> Reader:
    suffix = PurePath(name).suffix.lower()
    if suffix not in READERS:
        kind = f"{suffix} files" if suffix else "files without an extension"
        raise UnreadableFileError(f"{kind} are not supported; save it as PDF, Markdown or .txt")
    return READERS[suffix]


def read_document(name: str, data: bytes) -> Document:
    """The title is the document's own, or a heading over all of it, or the file's name."""
    document = reader_for(name)(data)
    return replace(document, title=document.title or _sole_heading(document) or PurePath(name).stem)


def _sole_heading(document: Document) -> str:
    """With several top-level headings, the first names only its own section."""
    top = [part for part in document.parts if isinstance(part, Heading) and part.level == 1]
    return top[0].text if len(top) == 1 and top[0] in document.parts[:3] else ""
