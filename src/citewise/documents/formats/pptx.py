"""PowerPoint slides, with their tables, charts, diagrams and notes."""

import io
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from citewise.documents.archives import open_archive
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, tables_in
from citewise.documents.isolation.heartbeat import beat

_ON_EVERY_SLIDE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)


def read(data: bytes) -> Document:
    open_archive(data)
    parts: list[Part] = []
    titles, without_text = [], []
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, start=1):
        beat()
        heading = slide.shapes.title
        title = " ".join(heading.text.split()) if heading is not None else ""
        shapes = [shape for shape in slide.shapes if shape != heading]
        content = [*_content(shapes, number), *_diagrams(slide, number), *_notes(slide, number)]
        parts += [Heading(title, 2), *(content or [Block(title, number)])]
        titles.append(title)
        if shapes and not content and not title:
            without_text.append(str(number))
    warnings = [f"slide {', '.join(without_text)} has pictures only, which are not read"]
    return Document(parts, titles[0] if titles else "", warnings if without_text else [])


def _content(shapes: list[Any], slide: int) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape.is_placeholder and shape.placeholder_format.type in _ON_EVERY_SLIDE:
            continue
        if isinstance(shape, GroupShape):
            yield from _content(list(shape.shapes), slide)
        elif shape.has_text_frame:
            yield from _paragraphs(shape.text_frame, slide)
        elif getattr(shape, "has_table", False):
            yield from tables_in(_table_grid(shape.table, slide))
        elif getattr(shape, "has_chart", False):
            yield from tables_in(_chart_grid(shape.chart, slide))


def _paragraphs(frame: Any, slide: int) -> list[Part]:
    lines = (" ".join(paragraph.text.split()) for paragraph in frame.paragraphs)
    return [Block(line, slide) for line in lines if line]


def _table_grid(table: Any, slide: int) -> list[GridRow]:
    rows = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                across = [cell.text, *[MERGED] * (cell.span_width - 1)]
                for covered in rows[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = across
    return [GridRow(row, slide) for row in rows]


def _chart_grid(chart: Any, slide: int) -> list[GridRow]:
    rows = [[chart.chart_title.text_frame.text]] if chart.has_title else []
    for plot in chart.plots:
        rows.append(["", *(series.name for series in plot.series)])
        columns = (series.values for series in plot.series)
        for category, *values in zip(plot.categories, *columns, strict=False):
            rows.append([str(category), *("" if v is None else f"{v:.15g}" for v in values)])
    return [GridRow(row, slide) for row in rows]


def _diagrams(slide: Any, number: int) -> Iterator[Part]:
    """SmartArt keeps its text in a part of its own."""
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            for paragraph in BeautifulSoup(relation.target_part.blob, "xml").find_all("p"):
                if text := paragraph.get_text().strip():
                    yield Block(text, number)


def _notes(slide: Any, number: int) -> list[Part]:
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return [] if frame is None else _paragraphs(frame, number)
