"""E-books: the chapters in reading order."""

import posixpath
from urllib.parse import unquote

from bs4 import BeautifulSoup

from citewise.core.child import beat
from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive
from citewise.documents.document import Document, Heading, Part
from citewise.documents.formats.html import parse
from citewise.documents.formats.html_hidden import HiddenParts
from citewise.documents.formats.html_tree import paragraphs_in, parts_of
from citewise.documents.lost_words import with_lost_words

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Document:
    archive = open_archive(data)
    container = BeautifulSoup(archive.read("META-INF/container.xml"), "xml")
    path = str(container.find_all("rootfile")[0]["full-path"])
    package = BeautifulSoup(archive.read(path), "xml")
    items = {item["id"]: item for item in package.find_all("item")}
    encrypted = archive.read(_ENCRYPTION) if _ENCRYPTION in archive.namelist() else b""
    parts, warnings = list[Part](), list[Notice]()
    for reference in package.find_all("itemref"):
        item = items[reference["idref"]]
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(item["href"])))
        if name.encode("utf-8") in encrypted:
            raise UnreadableFileError(notice("file_drm").then(notice("use_without_drm")))
        if "html" in str(item.get("media-type")):
            beat()
            chapter = parse(archive.read(unquote(name)))
            for contents in chapter.find_all("nav"):
                contents.decompose()
            warnings = HiddenParts(chapter).remove() or warnings
            plain = list(paragraphs_in(chapter))
            found = with_lost_words(parts_of(chapter), plain)
            # A chapter with no heading of its own must not fall under the one before.
            parts += found if found and isinstance(found[0], Heading) else [Heading("", 1), *found]
    title = package.find("title")
    return Document(parts, title.get_text().strip() if title else "", warnings)
