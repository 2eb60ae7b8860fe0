"""OpenDocument text, spreadsheets and slides. They hold each cell's text as it is shown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from lxml import etree

from citewise.documents.archives import open_archive, xml_in
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, check_size, tables_in
from citewise.errors import UnreadableFileError

_UNSEEN = ("annotation", "tracked-changes", "forms", "note-citation", "desc", "title")
_POWER = re.compile(r"[-−+]?\d+")
_WIDEST = 16_384


def read(data: bytes) -> Document:
    archive = open_archive(data)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableFileError("it needs a password; save a copy without one")
    content = xml_in(archive.read("content.xml"))
    shared = xml_in(archive.read("styles.xml")) if "styles.xml" in archive.NameToInfo else content
    reader, [body] = _Reader(content, shared), content.find("{*}body")
    parts: list[Part] = []
    if _name(body) == "spreadsheet":
        for sheet in body.iterfind("{*}table"):
            name = _attribute(sheet, "name")
            parts += [Heading(name, 2), *tables_in(reader.grid(sheet, numbered=True), name)]
    elif _name(body) == "presentation":
        for number, slide in enumerate(body.iterfind("{*}page"), start=1):
            titles = [frame for frame in slide if _attribute(frame, "class") == "title"]
            title = " ".join(map(reader.text, titles))
            rest = list(reader.parts([frame for frame in slide if frame not in titles], number))
            parts += [Heading(title, 2), *(rest or [Block(title, number)])]
    else:
        parts += reader.parts(body)
    embedded = sum(1 for _ in body.iter("{*}object")) * (_name(body) != "spreadsheet")
    unread = f"charts and formulas that were not read: {embedded}; save it in Office's format"
    return Document(parts, warnings=[unread] if embedded else [])


def _name(element: Any) -> str:
    return str(etree.QName(element).localname)


def _attribute(element: Any, name: str) -> str:
    return next((v for k, v in element.attrib.items() if k.endswith(f"}}{name}")), "")


def _count(element: Any, name: str) -> int:
    return int(_attribute(element, name) or 1)


class _Reader:
    def __init__(self, content: Any, shared: Any) -> None:
        self._struck, self._raised = set(), set()
        for settings in chain(*(root.iter("{*}text-properties") for root in (content, shared))):
            style = _attribute(settings.getparent(), "name")
            if _attribute(settings, "text-line-through-style") not in ("", "none") or (
                _attribute(settings, "display") == "none"
            ):
                self._struck.add(style)
            if _attribute(settings, "text-position")[:1] not in (
                "",
                "0",
                "-",
            ) and "sub" not in _attribute(settings, "text-position"):
                self._raised.add(style)
        self._numbered = {
            _attribute(style, "name")
            for root in (content, shared)
            for style in root.iter("{*}list-style")
            if len(style) and _name(style[0]) == "list-level-style-number"
        }

    def parts(self, element: Any, page: int | None = None) -> Iterator[Part]:
        for child in element:
            name = _name(child)
            if name == "h":
                yield Heading(self.text(child), _count(child, "outline-level"))
            elif name == "p" and (text := self.text(child)):
                yield Block(text, page)
            elif name == "table":
                yield from tables_in([replace(row, page=page) for row in self.grid(child, False)])
            elif name == "list":
                yield from self._list(child, page)
            elif name not in (*_UNSEEN, "p") and _attribute(child, "class") != "page-number":
                yield from self.parts(child, page)

    def text(self, element: Any) -> str:
        return " ".join(self._inline(element).split())

    def grid(self, table: Any, numbered: bool) -> list[GridRow]:
        rows, number, written = list[GridRow](), 0, 0
        for row in table.iter("{*}table-row"):
            if next(row.iterancestors("{*}table")) is table:
                cells, repeats = self._cells(row), _count(row, "number-rows-repeated")
                written += len(row)
                check_size((len(rows) + repeats) * len(cells), written)
                copies = range(number + 1, number + 1 + (repeats if cells else 1))
                rows += (GridRow(cells, number=n if numbered else None) for n in copies)
                number += repeats
        return rows

    def _cells(self, row: Any) -> list[str]:
        cells: list[str] = []
        spans_until = 0
        for cell in row:
            is_covered = _name(cell) == "covered-table-cell" and len(cells) < spans_until
            spans_until = max(spans_until, len(cells) + _count(cell, "number-columns-spanned"))
            # A date is shown in the author's locale, and stored without doubt.
            text = _attribute(cell, "date-value").replace("T", " ") or self.text(cell)
            repeats = min(_count(cell, "number-columns-repeated"), _WIDEST - len(cells))
            cells += [MERGED if is_covered else text] * repeats
        return cells[: max((at + 1 for at, text in enumerate(cells) if text), default=0)]

    def _list(self, listing: Any, page: int | None) -> Iterator[Part]:
        is_numbered = _attribute(listing, "style-name") in self._numbered
        for number, item in enumerate(listing, start=1):
            for index, part in enumerate(self.parts(item, page)):
                opens = index == 0 and isinstance(part, Block) and _name(item[0]) != "list"
                marker = f"{number}." if is_numbered else "-"
                yield (
                    Block(f"{marker} {part.text}", page)
                    if opens and isinstance(part, Block)
                    else part
                )

    def _inline(self, element: Any) -> str:
        name, style = _name(element), _attribute(element, "style-name")
        if name in _UNSEEN or style in self._struck:
            return ""
        text = (element.text or "") + "".join(self._inline(c) + (c.tail or "") for c in element)
        if (
            name == "a"
            and (address := _attribute(element, "href")).startswith("http")
            and address not in text
        ):
            return f"{text} ({address})"
        if name == "span":
            return f"^{text}" if style in self._raised and _POWER.fullmatch(text) else text
        return f" {text} " if name in ("p", "h", "s", "tab", "line-break", "note") else text
