"""PowerPoint slides, with their tables, charts, diagrams and notes."""

import io
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

from bs4 import BeautifulSoup
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture
from pptx.shapes.placeholder import PlaceholderPicture

from citewise.core.child import beat
from citewise.core.messages import Notice, notice
from citewise.documents.archives import open_archive, xml_in
from citewise.documents.document import Block, Document, Figure, Heading, Part
from citewise.documents.formats import ocr
from citewise.documents.formats.numerals import written
from citewise.documents.formats.office.drawings import chart_rows, equation_text
from citewise.documents.formats.office.package import RELATION_ID, comment
from citewise.documents.formats.office.slide_order import in_reading_order
from citewise.documents.formats.symbol_fonts import PRIVATE_CODES, as_drawn
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, tables_in
from citewise.documents.lost_words import lost_from

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NUMBER_FORMS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_ON_EVERY_SLIDE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)


def read(data: bytes, also_hidden: Container[int] | None = None) -> Document:
    """`also_hidden` are slides of a file that was converted, and has lost that setting."""
    open_archive(data)
    parts: list[Part] = []
    titles, without_text, warnings = [], [], list[Notice]()
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        beat()
        if slide.element.get("show") in ("0", "false") or number in (also_hidden or ()):
            warnings.append(notice("hidden_slide", number))
            continue
        for shape in slide.element.xpath(".//*[*/p:cNvPr[@hidden='1' or @hidden='true']]"):
            shape.getparent().remove(shape)
            warnings.append(notice("hidden_text"))
        heading = slide.shapes.title
        title = " ".join(heading.text.split()) if heading is not None else ""
        shapes = [shape for shape in slide.shapes if shape != heading]
        content = list(_content(shapes, number, warnings))
        for read_more in (_diagrams, _notes, _comments):
            with _or_warn(number, warnings):
                content += read_more(slide, number)
        missed = lost_from([Heading(title, 2), *content], _all_paragraphs(slide))
        content += (Block(text, number) for text in dict.fromkeys(missed))
        has_text = any(not isinstance(part, Figure) for part in content)
        parts += [Heading(title, 2), *([] if has_text else [Block(title, number)]), *content]
        titles.append(title)
        if shapes and not has_text and not title and not ocr.is_installed():
            without_text.append(str(number))
    if without_text:
        warnings.append(notice("slide_pictures_only", ", ".join(without_text)))
    return Document(parts, titles[0] if titles else "", list(dict.fromkeys(warnings)))


@contextmanager
def _or_warn(slide: int, warnings: list[Notice]) -> Iterator[None]:
    try:
        yield
    except Exception:  # noqa: BLE001 - A damaged shape can fail anywhere, and costs only itself.
        warnings.append(_unread(slide))


def _unread(slide: int) -> Notice:
    return notice("slide_part_unread", slide)


def _content(shapes: list[Any], slide: int, warnings: list[Notice]) -> Iterator[Part]:
    for shape in in_reading_order(shapes):
        if shape.is_placeholder and shape.placeholder_format.type in _ON_EVERY_SLIDE:
            continue
        with _or_warn(slide, warnings):
            if isinstance(shape, GroupShape):
                yield from _content(list(shape.shapes), slide, warnings)
            elif isinstance(shape, Picture | PlaceholderPicture):
                words = " ".join(shape.element.xpath(".//p:cNvPr/@descr"))
                key = shape.element.blip_rId
                picture = shape.part.related_part(key).blob if key else b""
                yield Figure(" ".join(words.split()), slide, picture=picture)
            elif shape.has_text_frame:
                yield from _paragraphs(shape.text_frame, slide)
            elif getattr(shape, "has_table", False):
                yield from tables_in(_table_grid(shape.table, slide))
            elif shape.element.xpath(".//*[local-name()='oleObj']"):
                warnings.append(_unread(slide))  # It is another program's document.
            elif getattr(shape, "has_chart", False):
                rows = chart_rows(xml_in(shape.chart_part.blob))
                yield from tables_in([GridRow(row, slide) for row in rows])


def _paragraphs(frame: Any, slide: int) -> list[Block]:
    blocks, counts = [], dict[int, int]()
    for paragraph in frame.paragraphs:
        if text := _text_of(paragraph._p, paragraph.part):
            level, numbering = paragraph.level, paragraph._p.find("{*}pPr/{*}buAutoNum")
            before = counts.get(level)
            counts = {outer: count for outer, count in counts.items() if outer < level}
            if numbering is not None:
                counts[level] = before + 1 if before else int(numbering.get("startAt", 1))
                form = _NUMBER_FORMS.get(numbering.get("type", "")[:7], "decimal")
                text = f"{written(counts[level], form)}. {text}"
            blocks.append(Block(text, slide))
    return blocks


def _text_of(paragraph: Any, part: Any = None) -> str:
    """Without struck-out runs, with raised ones marked, and with the addresses of links."""
    texts = []
    for run in paragraph:
        form = run.find("{*}rPr")
        settings = {} if form is None else form.attrib
        text = run.findtext("{*}t") or " " * run.tag.endswith("}br")
        text = _as_drawn(text, run)
        text = text or "".join(map(equation_text, run.iter("{*}oMath")))
        if int(settings.get("baseline", "0").rstrip("%")) > 0 and text.lstrip("-−").isdecimal():
            text = f"^{text}"
        for link in run.iter("{*}hlinkClick") if part else ():
            relation = part.rels.get(link.get(RELATION_ID))
            if relation and relation.is_external and relation.target_ref not in text:
                text += f" ({relation.target_ref})"
        texts += [text] if settings.get("strike", "noStrike") == "noStrike" else []
    return " ".join("".join(texts).split())


def _as_drawn(text: str, run: Any) -> str:
    """A run has one font for its letters, and may have another for the private codes."""
    fonts = {
        each.tag.endswith("}sym"): each.get("typeface") for each in run.iter("{*}latin", "{*}sym")
    }
    own = (fonts.get(ord(each) in PRIVATE_CODES) or fonts.get(False) for each in text)
    return "".join(map(as_drawn, text, own))


def _all_paragraphs(slide: Any) -> Iterator[str]:
    """Wherever they are, such as in a shape with an equation, which python-pptx does not list."""
    for paragraph in slide.element.iter(f"{_DRAWING}p"):
        kinds = paragraph.getparent().getparent().xpath("*/*/*[local-name()='ph']/@type")
        if not {"sldNum", "dt", "ftr"}.intersection(kinds):
            yield _text_of(paragraph)


def _table_grid(table: Any, slide: int) -> list[GridRow]:
    rows = [
        [" ".join(b.text for b in _paragraphs(c.text_frame, slide)) for c in row.cells]
        for row in table.rows
    ]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                across = [cell.text, *[MERGED] * (cell.span_width - 1)]
                for covered in rows[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = across
    return [GridRow(row, slide) for row in rows]


def _diagrams(slide: Any, number: int) -> Iterator[Part]:
    """SmartArt keeps its text in a part of its own."""
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            for paragraph in BeautifulSoup(relation.target_part.blob, "xml").find_all("p"):
                if text := paragraph.get_text().strip():
                    yield Block(text, number)


def _notes(slide: Any, number: int) -> list[Block]:
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return [] if frame is None else _paragraphs(frame, number)


def _comments(slide: Any, number: int) -> Iterator[Part]:
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/comments"):
            for each in xml_in(relation.target_part.blob):
                yield Block(comment(" ".join(each.itertext())), number)
