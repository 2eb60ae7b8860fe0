"""Word documents, by way of mammoth's HTML, which reads a merged cell once."""

import io

import mammoth
from bs4 import BeautifulSoup

from citewise.documents.archives import open_archive
from citewise.documents.document import Document
from citewise.documents.formats.html_tree import parts_of, text_of

_STYLES = "p[style-name='Title'] => h1.title:fresh"


def read(data: bytes) -> Document:
    open_archive(data)
    no_pictures = mammoth.images.img_element(lambda picture: {"src": ""})
    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=_STYLES,
        convert_image=no_pictures,
        include_embedded_style_map=False,
    )
    page = BeautifulSoup(converted.value, "lxml")
    for link_back in page.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        link_back.decompose()
    title = page.select_one("h1.title")
    return Document(parts_of(page), text_of(title) if title else "")
