"""Signs, list labels and layout that a file holds only as rules."""

import base64
from types import SimpleNamespace

import docx
import pptx
import pytest

from citewise.documents.document import Heading
from citewise.documents.formats.pdf import pages
from citewise.documents.lost_words import text_of_part
from citewise.documents.readers import read_document
from tests.support.office import saved, zipped

SPACES = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "style", "text", "table"))


def texts(name, data):
    return [text_of_part(part) for part in read_document(name, data).parts]


def opendocument(body, styles=""):
    content = f"<office:c {SPACES}>{styles}<office:body>{body}</office:body></office:c>"
    return zipped({"META-INF/manifest.xml": "<m/>", "content.xml": content})


@pytest.mark.parametrize(
    ("font", "typed", "seen"),
    [
        ("Symbol", "m", "μ"),
        ("Symbol", "\uf0b1", "±"),
        ("Wingdings", "\uf0fe", "☑"),
        ("Segoe UI Symbol", "m", "m"),
    ],
)
def test_a_symbol_font_is_read_as_it_is_drawn(font, typed, seen):
    document, deck = docx.Document(), pptx.Presentation()
    document.add_paragraph("5 ").add_run(typed).font.name = font
    assert texts("a.docx", saved(document)) == [f"5 {seen}"]

    frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "5 "
    run = frame.paragraphs[0].add_run()
    run.text, run.font.name = typed, font
    assert texts("a.pptx", saved(deck))[-1] == f"5 {seen}"

    styles = (
        f'<style:font-face style:name="F" style:font-family="{font}"/>'
        '<style:style style:name="T"><style:text-properties style:font-name="F"/></style:style>'
    )
    span = f'<text:span text:style-name="T">{typed}</text:span>'
    body = f"<office:text><text:p>5 {span}</text:p></office:text>"
    assert texts("a.odt", opendocument(body, styles)) == [f"5 {seen}"]


def test_a_pdfs_private_codes_are_read_by_their_font():
    item = SimpleNamespace(text="\uf06d", font_name="ABCDEF+SymbolMT", words=[])
    block = SimpleNamespace(text="5 \uf06dg, 5 mg", header=None, rows=None)
    pages._with_signs(SimpleNamespace(text_items=[item], blocks=[block]))
    assert block.text == "5 μg, 5 mg"


def test_opendocuments_lists_are_numbered_as_shown():
    level = "<text:list-level-style-number text:level"
    styles = (
        '<text:list-style style:name="L">'
        f'{level}="1" style:num-format="一, 二" style:num-prefix="第" style:num-suffix="条"/>'
        f'{level}="2" style:num-format="a" style:num-suffix=")"/></text:list-style>'
    )
    item = "<text:list-item><text:p>Text.</text:p>{}</text:list-item>".format
    body = (
        '<office:text><text:list xml:id="one" text:style-name="L">'
        + item(f"<text:list>{item('') * 2}</text:list>")
        + f'</text:list><text:list text:continue-list="one" text:style-name="L">{item("")}'
        + f'</text:list><text:list text:style-name="L">{item("")}</text:list></office:text>'
    )
    labels = [text.split()[0] for text in texts("a.odt", opendocument(body, styles))]
    assert labels == ["第一条", "a)", "b)", "第二条", "第一条"]


def test_opendocuments_footnote_does_not_break_into_its_sentence():
    note = (
        "<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>With a receipt.</text:p></text:note-body></text:note>"
    )
    body = f"<office:text><text:p>Up to $90{note} a day.</text:p></office:text>"
    assert texts("a.odt", opendocument(body)) == ["Up to $90^1 a day. (^1: With a receipt.)"]


def test_opendocuments_merged_cell_holds_for_each_of_its_rows():
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    rows = [cell("Team") + cell("Hours"), cell("Red") + cell(4)]
    rows.append("<table:covered-table-cell/>" + cell(6))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f"<office:spreadsheet><table:table>{table}</table:table></office:spreadsheet>"
    assert texts("a.ods", opendocument(body))[-1].endswith("| Red | 4 |\n| Red | 6 |")


def test_a_headings_link_to_itself_is_not_part_of_it():
    page = '<h2>Oak <a href="#oak">¶</a></h2><p>Hard.</p><h2><a href="#ash">Ash</a></h2><p>Pale.'
    assert texts("a.html", page.encode("utf-8-sig")) == ["Oak", "Hard.", "Ash", "Pale."]


def test_a_web_pages_lettered_list_keeps_its_letters():
    page = b'<ol type="a" start="2"><li>Oak</li><li>Ash</li></ol>'
    assert texts("a.html", page) == ["- b. Oak\n- c. Ash"]


@pytest.mark.parametrize(
    ("across", "down", "order"), [(50, 12, ["A", "C", "B", "D"]), (42, 30, ["A", "B", "C", "D"])]
)
def test_a_slides_nearest_shapes_are_read_together(across, down, order):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for n, text in enumerate("ABCD"):
        shapes.add_textbox(n % 2 * across, n // 2 * down, 40, 10).text_frame.text = text
    assert texts("a.pptx", saved(deck))[1:] == order


def test_a_subject_in_gbk_may_call_itself_gb2312():
    subject = base64.b64encode("朱镕的假条".encode("gbk"))
    mail = b"Subject: =?GB2312?B?" + subject + b"?=\n\nHello."
    assert read_document("a.eml", mail).title == "朱镕的假条"


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        (
            "1. Pay\n\n1.1 Dates\n\nOn Fridays.\n\n  1.2. Tips\n\nShared.\n\n1.3 Tax is due.",
            [Heading("1. Pay", 2), Heading("1.1 Dates", 3), Heading("1.2. Tips", 3)],
        ),
        ("1. Open the lid\n\nIt is stiff.\n\n2. Pour\n\nSlowly.", []),
        ("1.1 Pay is weekly\n\n1.2 Tips are shared\n\n1.3 Tax is due", []),
    ],
)
def test_plain_texts_numbered_lines_head_sections_unless_they_are_steps_or_clauses(text, headings):
    parts = read_document("a.txt", text.encode()).parts
    assert [part for part in parts if isinstance(part, Heading)] == headings
