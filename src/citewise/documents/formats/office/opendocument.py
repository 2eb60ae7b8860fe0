"""OpenDocument text, spreadsheets and slides. They hold each cell's text as it is shown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from lxml import etree

from citewise.core.errors import UnreadableFileError
from citewise.documents.archives import open_archive, xml_in
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.formats.numerals import FORMS_BY_EXAMPLE, written
from citewise.documents.formats.symbol_fonts import as_drawn
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, check_size, tables_in

_UNSEEN = ("annotation", "tracked-changes", "forms", "desc", "title")
_POWER = re.compile(r"[-−+]?\d+")
_WIDEST = 16_384


def attribute(element: Any, name: str) -> str:
    """In whichever namespace."""
    return next((v for k, v in element.attrib.items() if k.endswith(f"}}{name}")), "")


def list_labels(content: Any, shared: Any) -> dict[Any, str]:
    """For each paragraph or heading that opens a list's item, its label, such as "3.2" or "-"."""
    styles = {
        attribute(style, "name"): {attribute(level, "level"): level for level in style}
        for root in (shared, content)
        for style in root.iter("{*}list-style")
    }
    labels: dict[Any, str] = {}
    counts_by_id: dict[str, list[int]] = {}
    counts_by_style: dict[str, list[int]] = {}

    def count(listing: Any, levels: dict[str, Any], counts: list[int], depth: int) -> None:
        for item in listing.iterfind("{*}list-item"):
            level = levels.get(str(depth + 1))
            if len(item) and not item[0].tag.endswith("}list"):
                counts += [1] * (depth - len(counts))
                first = int((level is not None and attribute(level, "start-value")) or 1)
                following = counts[depth] + 1 if depth < len(counts) else first
                counts[depth:] = [int(attribute(item, "start-value") or following)]
                labels[item[0]] = _label(levels, counts)
            for inner in item.iterfind("{*}list"):
                count(inner, levels, counts, depth + 1)

    for listing in content.iter("{*}list"):
        if not listing.getparent().tag.endswith("}list-item"):
            style = attribute(listing, "style-name")
            counts = counts_by_id.get(attribute(listing, "continue-list"), [])
            if attribute(listing, "continue-numbering") == "true":
                counts = counts or counts_by_style.get(style, [])
            counts_by_id[attribute(listing, "id") or "none"] = counts_by_style[style] = counts
            count(listing, styles.get(style, {}), counts, 0)
    return labels


def _label(levels: dict[str, Any], counts: list[int]) -> str:
    level = levels.get(str(len(counts)))
    if level is None or not attribute(level, "num-format"):
        return "-"
    shown = int(attribute(level, "display-levels") or 1)
    numbers = [
        written(number, _form(levels.get(str(depth), level)))
        for depth, number in enumerate(counts, start=1)
    ]
    middle = ".".join(numbers[-shown:])
    return f"{attribute(level, 'num-prefix')}{middle}{attribute(level, 'num-suffix')}"


def _form(level: Any) -> str:
    return FORMS_BY_EXAMPLE.get(attribute(level, "num-format")[:1], "decimal")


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
            name = attribute(sheet, "name")
            parts += [Heading(name, 2), *tables_in(reader.grid(sheet, numbered=True), name)]
    elif _name(body) == "presentation":
        for number, slide in enumerate(body.iterfind("{*}page"), start=1):
            titles = [frame for frame in slide if attribute(frame, "class") == "title"]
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


def _count(element: Any, name: str) -> int:
    return int(attribute(element, name) or 1)


class _Reader:
    def __init__(self, content: Any, shared: Any) -> None:
        self._struck, self._raised = set(), set()
        families = {
            attribute(face, "name"): attribute(face, "font-family")
            for face in content.iter("{*}font-face")
        }
        self._fonts: dict[str, str] = {}
        for settings in chain(*(root.iter("{*}text-properties") for root in (content, shared))):
            style = attribute(settings.getparent(), "name")
            if attribute(settings, "text-line-through-style") not in ("", "none") or (
                attribute(settings, "display") == "none"
            ):
                self._struck.add(style)
            if attribute(settings, "text-position")[:1] not in (
                "",
                "0",
                "-",
            ) and "sub" not in attribute(settings, "text-position"):
                self._raised.add(style)
            self._fonts[style] = families.get(attribute(settings, "font-name"), "")
        self._labels = list_labels(content, shared)

    def parts(self, element: Any, page: int | None = None) -> Iterator[Part]:
        for child in element:
            name = _name(child)
            label = self._labels.get(child, "")
            if name == "h":
                text = f"{label.removeprefix('-')} {self.text(child)}".strip()
                yield Heading(text, _count(child, "outline-level"))
            elif name == "p" and (text := self.text(child)):
                yield Block(f"{label} {text}".strip(), page)
            elif name == "table":
                yield from tables_in([replace(row, page=page) for row in self.grid(child, False)])
            elif name not in (*_UNSEEN, "p") and attribute(child, "class") != "page-number":
                yield from self.parts(child, page)

    def text(self, element: Any) -> str:
        """A footnote follows its paragraph, so that it does not break into a sentence."""
        notes = (
            f" (^{note.findtext('{*}note-citation')}: {self._inline(body).strip()})"
            for note in element.iter("{*}note")
            for body in note.iterfind("{*}note-body")
        )
        return " ".join("".join([self._inline(element), *notes]).split())

    def grid(self, table: Any, numbered: bool) -> list[GridRow]:
        rows, number, written = list[GridRow](), 0, 0
        above: list[str] = []
        for row in table.iter("{*}table-row"):
            if next(row.iterancestors("{*}table")) is table:
                cells, repeats = self._cells(row, above), _count(row, "number-rows-repeated")
                written += len(row)
                check_size((len(rows) + repeats) * len(cells), written)
                copies = range(number + 1, number + 1 + (repeats if cells else 1))
                rows += (GridRow(cells, number=n if numbered else None) for n in copies)
                number, above = number + repeats, cells
        return rows

    def _cells(self, row: Any, above: list[str]) -> list[str]:
        cells: list[str] = []
        spans_until = 0
        for cell in row:
            is_covered, is_beside = _name(cell) == "covered-table-cell", len(cells) < spans_until
            spans_until = max(spans_until, len(cells) + _count(cell, "number-columns-spanned"))
            # A date is shown in the author's locale, and stored without doubt.
            text = attribute(cell, "date-value").replace("T", " ") or self.text(cell)
            repeats = min(_count(cell, "number-columns-repeated"), _WIDEST - len(cells))
            if is_covered and not is_beside:  # By a cell above, which holds for this row too.
                cells += [*above[len(cells) :], *[""] * repeats][:repeats]
            else:
                cells += [MERGED if is_covered else text] * repeats
        return cells[: max((at + 1 for at, text in enumerate(cells) if text), default=0)]

    def _inline(self, element: Any) -> str:
        name, style = _name(element), attribute(element, "style-name")
        if name in _UNSEEN or style in self._struck:
            return ""
        if name == "note":
            return f"^{element.findtext('{*}note-citation')}"
        font = self._fonts.get(style) if name == "span" else None
        text = as_drawn(element.text or "", font)
        text += "".join(self._inline(child) + as_drawn(child.tail or "", font) for child in element)
        if (
            name == "a"
            and (address := attribute(element, "href")).startswith("http")
            and address not in text
        ):
            return f"{text} ({address})"
        if name == "span":
            return f"^{text}" if style in self._raised and _POWER.fullmatch(text) else text
        return f" {text} " if name in ("p", "h", "s", "tab", "line-break") else text
