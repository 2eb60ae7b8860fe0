"""A PDF's text is read whole, once, and in the order in which a person reads it."""

import io
from dataclasses import replace

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from citewise.documents.document import Block, Figure, Table
from citewise.documents.formats.pdf import pages, reader
from citewise.documents.readers import read_document
from tests.support.pdfs import drawn

LEFT = [
    "The ferry leaves the north quay at seven in the",
    "morning and calls at each of the three islands",
    "before it turns for home at about four o'clock.",
]
RIGHT = [
    "Bicycles travel free on weekdays if their owners",
    "tie them to the rail behind the wheelhouse and",
    "take them off again before the other passengers.",
]


def column(left, lines, top=200):
    return [(left, top + 12 * n, line) for n, line in enumerate(lines)]


def texts_of(data):
    return [part.text for part in reader.read(data).parts if isinstance(part, Block)]


@pytest.fixture
def misparse(monkeypatch):
    """Changes each page as the parser has been seen to."""

    def install(change):
        parse = pages.parse
        monkeypatch.setattr(pages, "parse", lambda data: (change(p) or p for p in parse(data)))

    return install


def test_columns_that_the_parser_reads_across_are_told_apart(misparse):
    def read_across(page):
        [block, *_] = page.blocks
        block.kind, block.text = "paragraph", " ".join(map(" ".join, zip(LEFT, RIGHT, strict=True)))
        block.bbox.x, block.bbox.y, block.bbox.width, block.bbox.height = 0, 0, 590, 800
        page.blocks = [block]

    misparse(read_across)
    data = drawn([*column(50, LEFT), *column(290, RIGHT)])
    assert texts_of(data) == [" ".join(LEFT), " ".join(RIGHT)]


def test_a_block_whose_box_has_only_its_first_line_is_not_repeated(misparse):
    misparse(lambda page: setattr(page.blocks[0].bbox, "height", 11))
    assert texts_of(drawn(column(50, LEFT))) == [" ".join(LEFT)]


def test_a_line_that_the_parser_drops_is_put_back_in_its_place(misparse):
    def drop(page):
        page.text_items = [item for item in page.text_items if "morning" not in item.text]
        page.blocks[0].text = f"{LEFT[0]} {LEFT[2]}"

    misparse(drop)
    assert texts_of(drawn(column(50, LEFT))) == [" ".join(LEFT)]


def test_dot_leaders_keep_each_value_with_its_name():
    prices = {"Tea": "3", "Coffee with milk": "4", "Cake": "12", "Soup": "15"}
    names = column(50, [f"{name} {'.' * 60}" for name in prices])
    found = texts_of(drawn([*names, *column(320, prices.values())]))
    assert found == [f"{name} … {price}" for name, price in prices.items()]


def test_an_unruled_table_of_words_keeps_a_row_that_has_an_empty_cell():
    rows = [["Sign", "Cause", "Cure"], ["No light", "", "New fuse"], ["Hum", "Worn belt", ""]]
    rows += [["Smoke", "Too much dust", "Clean it"], ["Leak", "", "Call us"]]
    cells = [
        (50 + 140 * x, 200 + 14 * y, c) for y, r in enumerate(rows) for x, c in enumerate(r) if c
    ]
    [table] = [part for part in reader.read(drawn(cells)).parts if isinstance(part, Table)]
    assert [table.names, *(row.cells for row in table.rows)] == rows


def test_each_caption_gets_its_own_drawing_with_its_labels_or_else_the_page():
    file = io.BytesIO()
    canvas = Canvas(file)
    for left, colour, name in ((60, "red", "Figure 1: Tides"), (330, "blue", "Figure 2: Winds")):
        canvas.setFillColor(colour)
        canvas.rect(left, 600, 180, 120, stroke=0, fill=1)
        canvas.setFillColor("black")
        canvas.drawString(left + 60, 588 if colour == "red" else 725, f"{colour} axis")
        canvas.drawString(left, 550, name)
    canvas.showPage()
    canvas.drawString(60, 500, "Figure 3: Drawn with letters alone")
    canvas.save()
    figures = read_document("a.pdf", file.getvalue()).parts
    assert all(isinstance(each, Figure) for each in figures)
    assert [each.text for each in figures[:2]] == [
        "Figure 1: Tides\n(red axis)",
        "Figure 2: Winds\n(blue axis)",
    ]
    red, blue, page = (Image.open(io.BytesIO(each.picture)) for each in figures)
    assert [each.getpixel((40, 40))[0] > 200 for each in (red, blue)] == [True, False]
    assert red.width < 300 < page.width


@pytest.mark.parametrize("kind", ["heading", "code"])
def test_a_first_line_that_the_parser_sets_apart_stays_in_its_paragraph(misparse, kind):
    lines = ["The ferry leaves the north quay each morning at about", "7 and calls at the islands."]

    def set_apart(page):
        [block] = page.blocks
        box = block.bbox
        first = replace(block, kind=kind, level=2, text=lines[0], bbox=replace(box, height=11))
        first.lines = [lines[0]] if kind == "code" else None
        page.blocks = [first, replace(block, text=lines[1], bbox=replace(box, y=box.y + 12))]

    misparse(set_apart)
    assert texts_of(drawn(column(50, lines))) == [" ".join(lines)]
