"""A saved answer as a Word document."""

import io
from collections.abc import Iterable
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from citewise.answering.exporting.page import Note, Page, is_a_figure, plain_text
from citewise.core.messages import phrase
from citewise.language.sizes import display_width

_A4 = Cm(21), Cm(29.7)
_MARGIN, _INDENT = Cm(1.8), Cm(0.7)
_MOST_COLUMNS_UPRIGHT = 4
_CHARACTER, _PADDING = Cm(0.18), 5  # A cell also has margins and a marker, in characters.
_LONGEST_WORD, _WIDEST = 14, 70
_BLUE = RGBColor(0x1F, 0x4E, 0x8C)
_FONT, _CHINESE_FONT, _CODE_FONT = "Calibri", "Microsoft YaHei", "Consolas"
_SIZES = {"Normal": 10, "Title": 18, "Heading 1": 13, "Heading 2": 11, "Cell": 9, "Note": 8.5}


def as_word(page: Page) -> bytes:
    writer = _Writer(page)
    writer.document.add_paragraph(page.title, "Title")
    writer.add_blocks(page.blocks)
    for warning in page.warnings:
        writer.document.add_paragraph().add_run(warning).italic = True
    writer.document.add_heading(phrase("sources", page.language))
    for note in page.notes:
        writer.add_note(note)
    data = io.BytesIO()
    writer.document.save(data)
    return data.getvalue()


class _Writer:
    def __init__(self, page: Page) -> None:
        self.document = document = docx.Document()
        properties = document.core_properties
        properties.title, properties.author, properties.comments = page.title[:255], "", ""
        rows = (node for block in page.blocks for node in block.walk() if node.type == "tr")
        is_wide = any(len(row.children) > _MOST_COLUMNS_UPRIGHT for row in rows)
        section = document.sections[0]
        section.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT
        width, height = reversed(_A4) if is_wide else _A4
        section.page_width, section.page_height, self._width = width, height, width - 2 * _MARGIN
        section.left_margin = section.right_margin = _MARGIN
        section.top_margin = section.bottom_margin = _MARGIN
        for name, size in _SIZES.items():
            self._set_up(name, size)

    def add_blocks(
        self, nodes: Iterable[SyntaxTreeNode], style: str = "Normal", depth: int = 0
    ) -> None:
        for node in nodes:
            if node.type == "heading":
                heading = self.document.add_heading(level=1 if node.tag in ("h1", "h2") else 2)
                _add_runs(heading, node)
            elif node.type == "paragraph":
                self._add_paragraph(node, style, depth)
            elif node.type == "fence":
                code = self._indented(style, depth).add_run(node.content.removesuffix("\n"))
                code.font.name = _CODE_FONT
            elif node.type == "table":
                self._add_table(node, style)
            else:
                is_nested = node.type in ("list_item", "blockquote")
                self.add_blocks(node.children, style, depth + is_nested)

    def add_note(self, note: Note) -> None:
        paragraph = self._indented("Note", 1)
        paragraph.paragraph_format.first_line_indent = Emu(-_INDENT)
        paragraph._p.append(_element("w:bookmarkStart", id=note.n, name=f"note_{note.n}"))
        paragraph.add_run(f"[{note.n}]\t{note.place}").bold = True
        paragraph._p.append(_element("w:bookmarkEnd", id=note.n))
        paragraph.add_run(f"  “{note.words}”" if note.words else "")
        self.add_blocks(note.blocks, "Note", 1)

    def _set_up(self, name: str, size: float) -> None:
        styles: Any = self.document.styles
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        style.font.size, style.font.name = Pt(size), _FONT
        fonts = style.element.rPr.rFonts
        for themed in [each for each in fonts.attrib if each.lower().endswith("theme")]:
            del fonts.attrib[themed]  # The theme's font would win.
        fonts.set(qn("w:eastAsia"), _CHINESE_FONT)
        spacing = style.paragraph_format
        spacing.line_spacing, spacing.space_after = 1.05, Pt(2 if size < _SIZES["Normal"] else 5)
        spacing.space_before = Pt(10 if name.startswith("Heading") else 2)

    def _indented(self, style: str, depth: int) -> Paragraph:
        paragraph = self.document.add_paragraph(style=style)
        paragraph.paragraph_format.left_indent = Emu(_INDENT * depth)
        return paragraph

    def _add_paragraph(self, node: SyntaxTreeNode, style: str, depth: int) -> None:
        paragraph, item = self._indented(style, depth), node.parent
        # Word's own numbering would count on from the last list, and change a step's number.
        if item and item.type == "list_item" and node is item.children[0]:
            paragraph.paragraph_format.first_line_indent = Emu(-_INDENT)
            paragraph.add_run(f"{item.info}.\t" if item.info else "•\t")
        _add_runs(paragraph, node)

    def _add_table(self, node: SyntaxTreeNode, style: str) -> None:
        rows = [each.children for each in node.walk() if each.type == "tr"]
        sizes = _column_widths([[plain_text(cell) for cell in row] for row in rows], self._width)
        table = self.document.add_table(len(rows), len(sizes), "Table Grid")
        table.autofit = False
        for column, size in zip(table.columns, sizes, strict=True):
            column.width = Emu(size)
        widths = [column.width for column in table.columns]
        for at, (row, own) in enumerate(zip(table.rows, rows, strict=True)):
            row._tr.get_or_add_trPr().append(_element("w:cantSplit" if at else "w:tblHeader"))
            for cell, content, cell_width in zip(row.cells, own, widths, strict=True):
                cell.width, [paragraph] = cell_width, cell.paragraphs
                paragraph.style = "Cell" if style == "Normal" else style
                _add_runs(paragraph, content, is_bold=not at)
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_a_figure(content) else None
                if not at:
                    cell._tc.get_or_add_tcPr().append(_element("w:shd", val="clear", fill="E8EDF4"))
        self.document.add_paragraph(style="Note").paragraph_format.line_spacing = Pt(4)


def _column_widths(rows: list[list[str]], room: int) -> list[int]:
    """Each column has room for its longest word, and the rest goes by the length of its text."""
    columns = list(zip(*rows, strict=True))
    words = (max(map(display_width, " ".join(own).split()), default=0) for own in columns)
    least = [(min(size, _LONGEST_WORD) + _PADDING) * _CHARACTER for size in words]
    texts = (min(max(map(display_width, own)), _WIDEST) + _PADDING for own in columns)
    more = [max(0, size * _CHARACTER - own) for size, own in zip(texts, least, strict=True)]
    share = min(1, max(0, room - sum(least)) / (sum(more) or 1))
    scale = min(1, room / sum(least))
    return [int(own * scale + extra * share) for own, extra in zip(least, more, strict=True)]


def _add_runs(
    paragraph: Paragraph, node: SyntaxTreeNode, is_bold: bool = False, is_italic: bool = False
) -> None:
    for child in node.children:
        if child.children:
            marks = is_bold or child.type == "strong", is_italic or child.type == "em"
            _add_runs(paragraph, child, *marks)
        elif child.type == "marker":
            run = paragraph.add_run(f"[{child.content}]")
            run.font.superscript, run.font.color.rgb = True, _BLUE
            paragraph._p.append(link := _element("w:hyperlink", anchor=f"note_{child.content}"))
            link.append(run._r)
        else:
            run = paragraph.add_run("\n" if child.type.endswith("break") else child.content)
            run.bold, run.italic = is_bold or None, is_italic or None
            run.font.name = _CODE_FONT if child.type == "code_inline" else None


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(tag, {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
