"""Word documents, by way of mammoth's HTML. What mammoth would drop is first made plain text."""

import base64
import re
import zipfile
from itertools import takewhile
from typing import Any

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive, with_members, xml_in
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.formats.html_tree import parts_of, text_of, with_addresses
from citewise.documents.formats.office.drawings import chart_rows, equation_text
from citewise.documents.formats.office.package import (
    RELATION_ID,
    comment,
    related_to,
    root_of,
    roots_of,
)
from citewise.documents.formats.office.word_numbering import Numbering, Styles, W, value_of
from citewise.documents.formats.symbol_fonts import as_drawn, is_monospaced
from citewise.documents.lost_words import with_lost_words

_STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1.title:fresh",
        "p.listing => pre:separator('\\n')",
        *(f"p.level{n} => h{n}:fresh" for n in range(1, 7)),
    ]
)
_BODY_TEXT_LEVEL = 9
_LONGEST_HEADING = 120
_PAGE_NUMBER = re.compile(
    r"(?i)(?:page|第) ?\d+ ?页?(?:\W{0,3}(?:of|共)? ?\d+ ?页?)?|(?<!\S)\d+(?: ?/ ?\d+)?\W*$"
)
_OFF = (None, "0", "false", "off")


def read(data: bytes) -> Document:
    archive = open_archive(data)
    main = next(path for kind, path in related_to(archive, "").values() if kind == "officeDocument")
    body, related = xml_in(archive.read(main)), related_to(archive, main)
    paths = dict(related.values())
    styles = Styles(root_of(archive, paths.get("styles")))
    _drop_unseen_text(body, styles)
    _write_out_symbols(body, styles)
    _write_out_equations(body)
    _fill_late_rows(body)
    _mark_listings(body, styles)
    _write_out_comments(body, root_of(archive, paths.get("comments")))
    warnings = [
        *_write_out_numbers_and_levels(body, archive, paths.get("numbering"), styles),
        *_write_out_charts(body, archive, related),
    ]
    converted = mammoth.convert_to_html(
        with_members(archive, {main: etree.tostring(body)}),
        style_map=_STYLES,
        convert_image=mammoth.images.img_element(_embedded),
        include_embedded_style_map=False,
    )
    page = BeautifulSoup(converted.value, "lxml")
    for link_back in page.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        link_back.decompose()
    with_addresses(page)
    parts, title = parts_of(page), page.select_one("h1.title")
    parts = with_lost_words(parts, map(_plain_text, body.iter(f"{W}p")))
    parts += _running_text(roots_of(archive, related, "header", "footer"), styles)
    return Document(parts, text_of(title) if title else "", warnings)


def _embedded(picture: Any) -> dict[str, str]:
    try:
        with picture.open() as file:
            return {"src": f"data:image/any;base64,{base64.b64encode(file.read()).decode()}"}
    except (KeyError, mammoth.docx.files.InvalidFileReferenceError):  # Missing, or only linked to.
        return {"src": ""}


def _running_text(roots: list[Any], styles: Styles) -> list[Part]:
    """What the pages' headers and footers say, once. A page's number is left out."""
    lines = []
    for root in roots:
        _drop_unseen_text(root, styles)
        for paragraph in root.iter(f"{W}p"):
            fields = " ".join(
                paragraph.xpath(
                    ".//*[local-name()='instrText']/text() | .//@*[local-name()='instr']"
                )
            )
            text = _plain_text(paragraph)
            lines.append(_PAGE_NUMBER.sub("", text).strip(" |-–·") if "PAGE" in fields else text)
    kept = [line for line in dict.fromkeys(lines) if any(map(str.isalnum, line))]
    return [Heading("", 1), Block("\n".join(kept))] if kept else []


def _mark_listings(body: Any, styles: Styles) -> None:
    """A paragraph in a typewriter font keeps its spaces, unless the whole document is set so."""
    paragraphs = [
        each for each in body.iterfind(f"{W}body/{W}p") if each.find(f".//{W}t") is not None
    ]
    code = [
        each
        for each in paragraphs
        if all(
            is_monospaced(styles.run_setting(t.getparent(), "rFonts", "ascii") or "")
            for t in each.iter(f"{W}t")
        )
        and not styles.setting(each, "numPr/numId")
    ]
    for paragraph in code if len(code) < len(paragraphs) else ():
        _set(paragraph, "pStyle", "listing")


def _write_out_comments(body: Any, comments: Any) -> None:
    """Each follows the paragraph or table that it is about."""
    by_id = {each.get(f"{W}id"): each for each in comments}
    starts = {each.get(f"{W}id"): each for each in body.iter(f"{W}commentRangeStart")}
    for mark in reversed(list(body.iter(f"{W}commentReference"))):
        if (found := by_id.get(key := mark.get(f"{W}id"))) is None:
            continue
        following = starts[key].itersiblings() if key in starts else ()
        marked = takewhile(lambda each: each.tag != f"{W}commentRangeEnd", following)
        about = "".join(t.text or "" for each in marked for t in each.iter(f"{W}t")).strip()
        words = " ".join(map(_plain_text, found.iter(f"{W}p")))
        paragraph = etree.Element(f"{W}p")
        paragraph.append(
            _run(
                comment(
                    words,
                    found.get(f"{W}author", ""),
                    about if len(about) <= _LONGEST_HEADING else "",
                )
            )
        )
        [*mark.iterancestors(f"{W}p", f"{W}tbl")][-1].addnext(paragraph)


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
) -> list[Notice]:
    try:
        numbering = Numbering(root_of(archive, path), styles)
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
        return [notice("numbering_unread")]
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
) -> list[Notice]:
    """Each becomes a table after its paragraph."""
    warnings = []
    for number, chart in enumerate(list(body.iter("{*}chart")), start=1):
        try:
            rows = chart_rows(xml_in(archive.read(related[chart.get(RELATION_ID)][1])))
        except (KeyError, ValueError, etree.XMLSyntaxError):
            rows = []
        if len(rows) < 2:
            warnings.append(notice("chart_unread", number))
            continue
        table = etree.Element(f"{W}tbl")
        for cells in rows:
            row = etree.SubElement(table, f"{W}tr")
            for text in cells:
                etree.SubElement(etree.SubElement(row, f"{W}tc"), f"{W}p").append(_run(text))
        next(chart.iterancestors(f"{W}p")).addnext(table)
    return warnings
