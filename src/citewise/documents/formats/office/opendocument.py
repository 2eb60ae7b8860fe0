"""OpenDocument text, spreadsheets and slides. They hold each cell's text as it is shown."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from lxml import etree

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive, xml_in
from citewise.documents.document import Block, Document, Figure, Heading, Part, Row, Table
from citewise.documents.formats.office.hidden_cells import HiddenCells, hidden_sheet_warning
from citewise.documents.formats.office.open_numbering import attribute, list_labels
from citewise.documents.formats.office.package import comment, root_of
from citewise.documents.formats.symbol_fonts import as_drawn
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.side_by_side import tables_in_sheet
from citewise.documents.grids.tables import GridRow, check_size, tables_in
from citewise.documents.lost_words import with_lost_words

_UNSEEN = (
    "annotation",
    "tracked-changes",
    "forms",
    "desc",
    "title",
    "page-number",
    "page-count",
    "binary-data",
)
_POWER = re.compile(r"[-−+]?\d+")
_WIDEST = 16_384
_PAGE_LABEL = len("Page of")


def read(data: bytes) -> Document:
    archive = open_archive(data)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableFileError(
            notice("file_needs_password").then(notice("save_without_password"))
        )
    content = xml_in(archive.read("content.xml"))
    shared = xml_in(archive.read("styles.xml")) if "styles.xml" in archive.NameToInfo else content
    reader, [body] = _Reader(archive, content, shared), content.find("{*}body")
    parts, warnings = list[Part](), list[Notice]()
    if _name(body) == "spreadsheet":
        for sheet in body.iterfind("{*}table"):
            name, grid = attribute(sheet, "name"), reader.grid(sheet, numbered=True)
            hidden = _hidden_cells(sheet, grid)
            filled = (
                (r.number or 0, at) for r in grid for at, text in enumerate(r.cells, 1) if text
            )
            warnings += hidden.warnings(name, filled)
            tables = tables_in_sheet(_without(hidden, grid), name)
            tables += (
                Table([Row((), written=each)], sheet=name)
                for each in reader.comments(sheet, hidden)
            )
            is_hidden = attribute(sheet, "style-name") in reader.hidden_styles
            warnings += [hidden_sheet_warning(name)] if is_hidden and tables else []
            parts += [Heading(name, 2), *(replace(each, is_hidden=is_hidden) for each in tables)]
    elif _name(body) == "presentation":
        for number, slide in enumerate(body.iterfind("{*}page"), start=1):
            if attribute(slide, "style-name") in reader.hidden_styles:
                warnings.append(notice("hidden_slide", number))
                continue
            titles = [frame for frame in slide if attribute(frame, "class") == "title"]
            title = " ".join(map(reader.text, titles))
            rest = list(reader.parts([frame for frame in slide if frame not in titles], number))
            parts += [Heading(title, 2), *(rest or [Block(title, number)])]
    else:
        for section in list(body.iter("{*}section")):
            if attribute(section, "display") == "none":
                section.clear()
                warnings = [notice("hidden_text")]
        parts = with_lost_words(list(reader.parts(body)), reader.paragraphs(body))
        margins = shared.iter("{*}header", "{*}footer", "{*}header-first", "{*}footer-first")
        lines = dict.fromkeys(
            text for each in margins for text in reader.paragraphs(each) if len(text) > _PAGE_LABEL
        )
        parts += [Heading("", 1), Block("\n".join(lines))] if lines else []
    unread = notice("objects_unread", reader.unread).then(notice("save_as_office"))
    return Document(parts, warnings=warnings + ([unread] if reader.unread else []))


def _name(element: Any) -> str:
    return str(etree.QName(element).localname)


def _field_value(field: Any) -> str:
    if _name(field) in ("checkbox", "radio"):
        state = attribute(field, "current-state") or attribute(field, "current-selected")
        return f"{'☑' if state in ('checked', 'true') else '☐'} {attribute(field, 'label')}"
    chosen = (
        attribute(each, "label") for each in field if attribute(each, "current-selected") == "true"
    )
    return attribute(field, "current-value") or ", ".join(chosen) or attribute(field, "value")


def _count(element: Any, name: str) -> int:
    return int(attribute(element, name) or 1)


def _hidden_cells(sheet: Any, grid: list[GridRow]) -> HiddenCells:
    def hidden(kind: str, last: int) -> frozenset[int]:
        found, number = set[int](), 1
        for line in sheet.iter(f"{{*}}table-{kind}"):
            following = number + _count(line, f"number-{kind}s-repeated")
            found.update(range(number, min(following, last + 1)) if _is_hidden(line) else ())
            number = following
        return frozenset(found)

    last_row = max((row.number or 0 for row in grid if row.cells), default=0)
    return HiddenCells(hidden("row", last_row), hidden("column", _WIDEST))


def _is_hidden(line: Any) -> bool:
    is_in_a_group = any(_name(outer).endswith("-group") for outer in line.iterancestors())
    return attribute(line, "visibility") == "collapse" and not is_in_a_group


def _without(hidden: HiddenCells, grid: list[GridRow]) -> list[GridRow]:
    return [
        replace(row, cells=[c for at, c in enumerate(row.cells, 1) if at not in hidden.columns])
        for row in grid
        if row.number not in hidden.rows
    ]


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, content: Any, shared: Any) -> None:
        self._archive, self.unread = archive, 0
        self.hidden_styles = {  # Of sheets and slides.
            attribute(each.getparent(), "name")
            for each in content.iter("{*}table-properties", "{*}drawing-page-properties")
            if attribute(each, "display") == "false" or attribute(each, "visibility") == "hidden"
        }
        self._fields = {
            attribute(each, "id"): _field_value(each)
            for form in content.iter("{*}form")
            for each in form
        }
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
            elif name == "p":
                yield from (
                    [Block(f"{label} {text}".strip(), page)] if (text := self.text(child)) else []
                )
                for each in child.iter("{*}image", "{*}object"):
                    yield from self._embedded(each, page)
                yield from (Block(each, page) for each in self.comments(child))
            elif name in ("image", "object"):
                yield from self._embedded(child, page)
            elif name == "annotation":
                yield from (Block(each, page) for each in self.comments(child))
            elif name == "control":
                yield Block(self._inline(child), page)
            elif name == "table":
                yield from tables_in([replace(row, page=page) for row in self.grid(child, False)])
                yield from (Block(each, page) for each in self.comments(child))
            elif name not in _UNSEEN and attribute(child, "class") != "page-number":
                yield from self.parts(child, page)

    def paragraphs(self, element: Any) -> Iterator[str]:
        """Wherever they are."""
        for each in element.iter("{*}p", "{*}h"):
            if not any(_name(outer) in _UNSEEN for outer in each.iterancestors()):
                yield self.text(each)

    def comments(self, element: Any, hidden: HiddenCells | None = None) -> Iterator[str]:
        for each in element.iter("{*}annotation"):
            row, about = next(each.iterancestors("{*}table-row"), None), ""
            if row is not None:
                cell, columns = each.getparent(), hidden.columns if hidden else ()
                before = cell.itersiblings(preceding=True)
                column = 1 + sum(_count(other, "number-columns-repeated") for other in before)
                if hidden and (_is_hidden(row) or column in columns):
                    continue
                named = (cell,) if 1 in columns else (row[0], cell)
                about = ", ".join(dict.fromkeys(map(self.text, named)))
            words = " ".join(map(self.text, each.iter("{*}p")))
            yield from filter(None, [comment(words, each.findtext("{*}creator") or "", about)])

    def _embedded(self, element: Any, page: int | None) -> Iterator[Part]:
        """A picture, or the table behind a chart."""
        path, frame = attribute(element, "href").removeprefix("./"), element.getparent()
        if _name(element) == "object":
            table = root_of(self._archive, f"{path}/content.xml").find(".//{*}table")
            self.unread += table is None
            yield from (
                ()
                if table is None
                else tables_in([replace(row, page=page) for row in self.grid(table, False)])
            )
        elif (
            element is frame[0] and path in self._archive.NameToInfo
        ):  # Any other stands in for the first.
            words = frame.findtext("{*}title") or frame.findtext("{*}desc") or ""
            yield Figure(" ".join(words.split()), page, picture=self._archive.read(path))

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
        if name == "control":
            return f" {self._fields.get(attribute(element, 'control'), '')} "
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
