"""Word documents, by way of mammoth's HTML. What mammoth would drop is first made plain text."""

import posixpath
import zipfile
from typing import Any

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from citewise.documents.archives import open_archive, with_members, xml_in
from citewise.documents.document import Block, Document, Heading
from citewise.documents.formats.html_tree import parts_of, text_of, with_addresses
from citewise.documents.formats.office.drawings import chart_rows, equation_text
from citewise.documents.formats.office.word_numbering import Numbering, Styles, W, value_of
from citewise.documents.formats.symbol_fonts import as_drawn
from citewise.documents.lost_words import lost_from

_STYLES = "\n".join(
    ["p[style-name='Title'] => h1.title:fresh", *(f"p.level{n} => h{n}:fresh" for n in range(1, 7))]
)
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_BODY_TEXT_LEVEL = 9
_LONGEST_HEADING = 120
_OFF = (None, "0", "false", "off")


def read(data: bytes) -> Document:
    archive = open_archive(data)
    main = next(path for kind, path in _related(archive, "").values() if kind == "officeDocument")
    body, related = xml_in(archive.read(main)), _related(archive, main)
    paths = dict(related.values())
    styles = Styles(_root_of(archive, paths.get("styles")))
    _drop_unseen_text(body, styles)
    _write_out_symbols(body, styles)
    _write_out_equations(body)
    _fill_late_rows(body)
    warnings = [
        *_write_out_numbers_and_levels(body, archive, paths.get("numbering"), styles),
        *_write_out_charts(body, archive, related),
    ]
    converted = mammoth.convert_to_html(
        with_members(archive, {main: etree.tostring(body)}),
        style_map=_STYLES,
        convert_image=mammoth.images.img_element(lambda picture: {"src": ""}),
        include_embedded_style_map=False,
    )
    page = BeautifulSoup(converted.value, "lxml")
    for link_back in page.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        link_back.decompose()
    with_addresses(page)
    parts, title = parts_of(page), page.select_one("h1.title")
    if lost := lost_from(parts, map(_plain_text, body.iter(f"{W}p"))):
        parts += [Heading("", 1), *map(Block, dict.fromkeys(lost))]
    return Document(parts, text_of(title) if title else "", warnings)


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By id: the kind and the path of each part that this one refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    return {
        each.get("Id"): (
            each.get("Type").rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, each.get("Target"))).lstrip("/"),
        )
        for each in (xml_in(archive.read(listing)) if listing in archive.NameToInfo else ())
    }


def _root_of(archive: zipfile.ZipFile, path: str | None) -> Any:
    return xml_in(archive.read(path)) if path in archive.NameToInfo else etree.Element("none")


def _plain_text(paragraph: Any) -> str:
    """Without any paragraph that lies inside it, as in a text box."""
    texts = []
    for each in paragraph.iter(f"{W}t", f"{W}tab", f"{W}br", f"{W}vertAlign"):
        if next(each.iterancestors(f"{W}p")) is paragraph:
            texts.append(each.text or " ")
    return " ".join("".join(texts).split())


def _run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run


def _drop_unseen_text(body: Any, styles: Styles) -> None:
    for each in list(body.iter(f"{W}r", f"{W}moveFrom")):
        marks = (styles.run_setting(each, name) for name in ("strike", "dstrike", "vanish"))
        if each.tag == f"{W}moveFrom" or any(mark not in _OFF for mark in marks):
            each.getparent().remove(each)


def _write_out_symbols(body: Any, styles: Styles) -> None:
    for text in body.iter(f"{W}t"):
        text.text = as_drawn(text.text or "", styles.font(text.getparent()))
    for symbol in body.iter(f"{W}sym"):
        code = chr(int(symbol.get(f"{W}char", "20"), 16))
        symbol.tag, symbol.text = f"{W}t", as_drawn(code, symbol.get(f"{W}font"))


def _write_out_equations(body: Any) -> None:
    for name in ("{*}oMathPara", "{*}oMath"):
        for equation in list(body.iter(name)):
            equation.getparent().replace(equation, _run(equation_text(equation)))


def _fill_late_rows(body: Any) -> None:
    """A row whose first cells were deleted would otherwise slide to the left."""
    for row in body.iter(f"{W}tr"):
        for _ in range(min(63, int(value_of(row, "trPr/gridBefore") or 0))):
            row.insert(row.index(row.find(f"{W}trPr")) + 1, etree.Element(f"{W}tc"))


def _write_out_numbers_and_levels(
    body: Any, archive: zipfile.ZipFile, path: str | None, styles: Styles
) -> list[str]:
    try:
        numbering = Numbering(_root_of(archive, path), styles)
        for paragraph in body.iter(f"{W}p"):
            label, level = numbering.label(paragraph), styles.setting(paragraph, "outlineLvl")
            text = _plain_text(paragraph)
            is_title = any(value_of(s, "name") == "Title" for s in styles.chain(paragraph))
            is_heading = level and int(level) < _BODY_TEXT_LEVEL and not is_title
            # An article's whole text is often given a level, to put it in the navigation pane.
            if level and is_heading and len(text) <= _LONGEST_HEADING and not text.endswith("。"):
                _set(paragraph, "pStyle", f"level{min(6, int(level) + 1)}")
            if label and text:
                _set(paragraph, "numPr/numId", "0")
                _set(paragraph, "numPr/ilvl", "0")
                paragraph.insert(1, _run(f"{label} "))
    except (ValueError, etree.XMLSyntaxError):
        return ["its automatic numbering could not be read"]
    return []


def _set(paragraph: Any, path: str, value: str) -> None:
    element = paragraph
    for name in ("pPr", *path.split("/")):
        if element.find(W + name) is None:
            element.insert(0, etree.Element(W + name))
        element = element.find(W + name)
    element.set(f"{W}val", value)


def _write_out_charts(
    body: Any, archive: zipfile.ZipFile, related: dict[str, tuple[str, str]]
) -> list[str]:
    """Each becomes a table after its paragraph."""
    warnings = []
    for number, chart in enumerate(list(body.iter("{*}chart")), start=1):
        try:
            rows = chart_rows(xml_in(archive.read(related[chart.get(_RELATION_ID)][1])))
        except (KeyError, ValueError, etree.XMLSyntaxError):
            rows = []
        if len(rows) < 2:
            warnings.append(f"chart {number} could not be read")
            continue
        table = etree.Element(f"{W}tbl")
        for cells in rows:
            row = etree.SubElement(table, f"{W}tr")
            for text in cells:
                etree.SubElement(etree.SubElement(row, f"{W}tc"), f"{W}p").append(_run(text))
        next(chart.iterancestors(f"{W}p")).addnext(table)
    return warnings
