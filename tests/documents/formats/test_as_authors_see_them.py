"""What a file shows its author is what is read."""

import io
import json
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Document, Heading
from citewise.documents.formats.office.number_formats import shown
from citewise.documents.formats.pdf.preview import preview
from citewise.documents.isolation import handle
from citewise.documents.lost_words import text_of_part
from citewise.documents.readers import read_document
from tests.support.office import edited, saved, workbook, zipped
from tests.support.pdfs import drawn, pdf

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
M = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
with zipfile.ZipFile(Path(__file__).parent / "samples" / "saved-by-libreoffice.zip") as archive:
    SAVED = {name: archive.read(name) for name in archive.namelist()}


def texts(name, data):
    data = data.encode() if isinstance(data, str) else data
    return [text_of_part(part) for part in read_document(name, data).parts]


def test_words_numbers_are_written_out():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text, more) in enumerate(
            [
                ("chineseCounting", "第%1条", ""),
                ("decimal", "%1.%2", "<w:isLgl/>"),
                ("lowerRoman", "(%3)", ""),
            ]
        )
    )
    numbering = document.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="77">{levels}</w:abstractNum>')
    )
    number = numbering.add_num(77).numId
    for level in (0, 1, 0, 1, 1, 2, 2):
        place = document.add_paragraph("Text.")._p.get_or_add_pPr().get_or_add_numPr()
        place.get_or_add_ilvl().val, place.get_or_add_numId().val = level, number
    labels = [text.split()[0] for text in texts("a.docx", saved(document))]
    assert labels == ["第一条", "1.1", "第二条", "2.1", "2.2", "(i)", "(ii)"]


def test_words_own_styles_equations_struck_text_links_and_late_rows():
    document = docx.Document()
    style = document.styles.add_style("Ours", 1)
    style.element.get_or_add_pPr().append(parse_xml(f'<w:outlineLvl {W} w:val="1"/>'))
    document.add_paragraph("Limits", "Ours")
    paragraph = document.add_paragraph("Wait ")
    paragraph.add_run("9").font.strike = True
    paragraph.add_run("4 days, at ")
    run = "<m:r><m:t>{}</m:t></m:r>".format
    fraction = f"<m:f><m:num>{run('a+1')}</m:num><m:den>{run('2')}</m:den></m:f>"
    paragraph._p.append(parse_xml(f"<m:oMath {M}>{fraction}</m:oMath>"))
    link = document.part.relate_to(
        "https://a.test/f", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True
    )
    relation = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
    words = "<w:r><w:t>The form</w:t></w:r>"
    document.add_paragraph()._p.append(
        parse_xml(f'<w:hyperlink {W} {relation} r:id="{link}">{words}</w:hyperlink>')
    )
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["", "Day", "Week", "Punt", "3", "14"], strict=True):
        cell.text = text
    top = table.rows[0]._tr
    top.remove(top.tc_lst[0])
    top.insert(0, parse_xml(f'<w:trPr {W}><w:gridBefore w:val="1"/></w:trPr>'))
    document.add_paragraph("The end.")
    assert read_document("a.docx", saved(document)).parts[0] == Heading("Limits", 2)
    read = "\n".join(texts("a.docx", saved(document)))
    expected = ("Wait 4 days, at (a+1)/2", "The form (https://a.test/f)", "|  | Day | Week |")
    assert [words for words in expected if words not in read] == []


def deck_with_a_chart():
    deck, data = pptx.Presentation(), CategoryChartData()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Visits", "We grew."
    data.categories = ["May", "June"]
    data.add_series("Guests", [40, 55])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 9_000_000, 99, 99, data)
    return saved(deck)


def test_any_chart_is_read_and_a_damaged_one_costs_only_itself():
    assert (
        "| June | 55 |"
        in texts("a.pptx", edited(deck_with_a_chart(), b"pieChart", b"pie3DChart"))[-1]
    )
    damaged = read_document(
        "a.pptx", edited(deck_with_a_chart(), b'<c:pt idx="1"', b'<c:pt idx="x"')
    )
    assert [*map(str, damaged.warnings)] == ["a part of slide 1 could not be read"]
    assert "We grew." in map(text_of_part, damaged.parts)


def test_a_chart_in_word_becomes_a_table():
    with zipfile.ZipFile(io.BytesIO(deck_with_a_chart())) as deck:
        chart = next(deck.read(n) for n in deck.namelist() if n.startswith("ppt/charts/chart"))
    document = docx.Document()
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = document.part.relate_to("charts/c.xml", f"{kind}/chart", True)
    spaces = f'xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:r="{kind}"'
    drawing = f'<w:drawing {W}><c:chart {spaces} r:id="{link}"/></w:drawing>'
    document.add_paragraph().add_run()._r.append(parse_xml(drawing))
    assert [*map(str, read_document("a.docx", saved(document)).warnings)] == [
        "chart 1 could not be read"
    ]
    with zipfile.ZipFile(io.BytesIO(saved(document))) as file:
        whole = zipped({n: file.read(n) for n in file.namelist()} | {"word/charts/c.xml": chart})
    assert "| June | 55 |" in texts("a.docx", whole)[0]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.html", "<p>Wait <s>9</s>4 days, 10<sup>5</sup> times.", "Wait 4 days, 10^5 times."),
        ("a.html", '<meta charset="iso-8859-2"><p>Świnoujście'.encode("iso-8859-2"), "Świnoujście"),
        ("a.html", '<meta charset="gb2312"><p>朱镕基，以及别人'.encode("gbk"), "朱镕基，以及别人"),
        ("a.html", '<meta charset="gb2312"><p>朱镕基'.encode("utf-8-sig"), "朱镕基"),
        ("a.html", '<meta charset="iso-8859-1"><p>Pay €5'.encode("cp1252"), "Pay €5"),
        ("a.html", "<p>" + "<font>" * 900 + "Deep down.", "Deep down."),
        ("a.md", "Wait ~~9~~4 days, not `~~x~~`.", "Wait 4 days, not `~~x~~`."),
        ("a.md", "---\ntitle: T\nowner: Ida\n---\nBody.", "- owner: Ida"),
        ("a.md", "<table><tr><th>A<th>B<tr><td>x<td>1</table>", "| A | B |\n|-|-|\n| x | 1 |"),
        (
            "a.json",
            '[{"a": "x", "b": 1.50}, {"a": "y"}]',
            "| a | b |\n|-|-|\n| x | 1.50 |\n| y |  |",
        ),
        (
            "a.jsonl",
            '{"a": "x", "b": 1}\n{"a": "y", "b": 2}',
            "| a | b |\n|-|-|\n| x | 1 |\n| y | 2 |",
        ),
        ("a.json", '{"db": {"port": 5, "tags": ["a", "b"]}}', "- port: 5\n- tags: a, b"),
        (
            "a.xml",
            '<r><p id="x"><n>1</n></p><p id="y"><n>2</n></p></r>',
            "| id | n |\n|-|-|\n| x | 1 |\n| y | 2 |",
        ),
        ("a.yaml", "port: 5  # Ours.\n", "```\nport: 5  # Ours.\n```"),
        (
            "a.py",
            "import os\n\n\ndef f():\n    a = 1\n\n    return a\n",
            "```\ndef f():\n    a = 1\n\n    return a\n```",
        ),
        (
            "a.ipynb",
            json.dumps({"cells": [{"cell_type": "markdown", "source": ["Hi ", "there."]}]}),
            "Hi there.",
        ),
        ("a.xls", "<table><tr><th>A<th>B<tr><td>x<td>1</table>", "| A | B |\n|-|-|\n| x | 1 |"),
    ],
)
def test_text_formats(name, data, expected):
    assert expected in texts(name, data)


@pytest.mark.parametrize(
    ("suffixes", "expected"),
    [
        (
            "doc odt rtf",
            ["The café opens at nine. 营业时间为九点。", "2. Push off.", "| Skiff | 45 |"],
        ),
        ("xls ods", ["| Skiff | €1,045.00 | 25% | 2031-05-03 |"]),
        ("ppt odp", ["Safety", "Wear a life jacket."]),
    ],
)
def test_old_and_open_office_formats(suffixes, expected):
    for name in (f"hire.{suffix}" for suffix in suffixes.split()):
        read = " ".join(" ".join(texts(name, SAVED[name])).split())
        assert [words for words in expected if words not in read] == [], name


def mail():
    message = EmailMessage()
    message["Subject"], message["From"] = "闭馆通知", "Ida <ida@a.test>"
    message.set_content("周一闭馆。", charset="gbk")
    sheet = workbook([["Day", "Opens"], ["Tuesday", 9]])
    message.add_attachment(sheet, "application", "octet-stream", filename="hours.xlsx")
    message.add_attachment(b"junk", "application", "octet-stream", filename="bad.docx")
    return message.as_bytes()


def test_a_mail_with_its_attachments():
    document = read_document("a.eml", mail())
    read = "\n".join(map(text_of_part, document.parts))
    assert all(words in read for words in ("ida@a.test", "周一闭馆。", "| Tuesday | 9 |"))
    assert (document.title, ["bad.docx" in str(each) for each in document.warnings]) == (
        "闭馆通知",
        [True],
    )


def page_with(draw):
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    canvas.setFont("Helvetica", 11)
    draw(canvas)
    canvas.save()
    return file.getvalue()


SENTENCE = "The gate is locked at dusk, and the warden keeps the only key to it."


def test_raised_digits_are_marked_and_the_same_plain_number_is_not():
    def draw(canvas):
        text = canvas.beginText(72, 700)
        for words, size, rise in (("Room 106 takes 10", 11, 0), ("6", 7, 4), (" turns.", 11, 0)):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert texts("a.pdf", page_with(draw)) == ["Room 106 takes 10^6 turns."]


def test_a_watermark_is_left_out_and_the_text_under_it_is_not():
    def draw(canvas):
        canvas.drawString(72, 700, SENTENCE)
        canvas.rotate(30)
        for left in range(300, 700, 120):
            canvas.drawString(left, 520, "Do not copy")

    assert texts("a.pdf", page_with(draw)) == [SENTENCE]


@pytest.mark.parametrize(("angle", "x", "y"), [(90, 100, -100), (270, -700, 100)])
def test_a_sideways_page_is_read_and_highlighted_where_it_is(angle, x, y):
    data = page_with(lambda canvas: (canvas.rotate(angle), canvas.drawString(x, y, SENTENCE)))
    assert texts("a.pdf", data) == [SENTENCE]
    stored = read_document("a.pdf", data).parts[0].areas
    [(_, left, _, width, height)] = preview(data, 1, SENTENCE, "", stored).areas
    assert (left, width < height) == (pytest.approx(100 / 595, abs=0.03), True)


def test_a_table_drawn_column_by_column_keeps_its_columns():
    columns = [
        ["Lake", "Arn", "Bel", "Cor"],
        ["Depth", "12", "340", "56"],
        ["Area", "7", "89", "10"],
    ]
    cells = [(72 + 70 * x, 90 + 12 * y, t) for x, c in enumerate(columns) for y, t in enumerate(c)]
    assert "| Lake | Depth | Area |\n|-|-|-|\n| Arn | 12 | 7 |" in texts("a.pdf", drawn(cells))[0]


SOUND = SAVED | {
    "a.eml": mail(),
    "a.pdf": pdf(["# Title", SENTENCE]),
    "a.pptx": deck_with_a_chart(),
    "a.xlsx": workbook([["a", "b"], [1, 2]]),
    "a.json": b'{"a": [{"b": 1, "c": {"d": [2]}}, {"b": 3}]}',
    "a.xml": b'<r><p id="x">Some <b>text</b></p></r>',
    "a.ipynb": b'{"cells": [{"source": "1", "outputs": [{"text": "1"}]}]}',
    "a.py": b"def f():\n    return 1\n",
    "a.msg": bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600),
}


@pytest.mark.parametrize("name", SOUND)
@settings(max_examples=8)
@given(st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_a_cut_or_altered_file_is_read_or_refused_by_name(name, share, junk, is_cut):
    data = SOUND[name]
    at = int(share * len(data))
    broken = data[:at] if is_cut else data[:at] + junk + data[at + len(junk) :]
    try:
        result = handle("documents.readers:read_document", name, broken)
    except UnreadableFileError as error:
        result = error
    assert isinstance(result, Document) or (
        isinstance(result, UnreadableFileError) and ";" in str(result)
    )


def test_text_that_a_style_strikes_out_or_that_is_hidden_is_not_read():
    document = docx.Document()
    document.styles.add_style("Gone", 2).font.strike = True
    paragraph = document.add_paragraph("Dogs are ")
    paragraph.add_run("never ", "Gone")
    paragraph.add_run("welcome.")
    paragraph.add_run(" A private note.").font.hidden = True
    assert texts("a.docx", saved(document)) == ["Dogs are welcome."]
    assert texts("a.rtf", rb"{\rtf1 Wait {\deleted\revauth1 9}{\strike0 4} days.}") == [
        "Wait 4 days."
    ]


def test_a_negative_number_has_the_words_of_its_own_section():
    assert [shown(n, '0" in";0" out"') for n in (5, -5)] == ["5 in", "-5 out"]


def test_a_slanted_note_is_kept_and_a_watermark_is_not():
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(
        72, 700, "The oven is set to 200 degrees for every loaf that is baked at night."
    )
    canvas.rotate(15)
    canvas.drawString(200, 400, "Now 180 degrees.")
    canvas.setFontSize(60)
    canvas.drawString(200, 200, "SPECIMEN")
    canvas.save()
    assert [text for text in texts("a.pdf", file.getvalue()) if text][1:] == ["Now 180 degrees."]


@pytest.mark.parametrize("name", [n for n in SAVED if n.endswith((".doc", ".xls", ".ppt"))])
def test_an_old_format_says_what_it_may_lose(name):
    assert f"save it as .{name[-3:]}x" in read_document(name, SAVED[name]).warnings[-1].text()


def test_a_title_and_a_heading_in_the_same_type_stay_apart():
    styles = getSampleStyleSheet()
    lines = [
        ("Bicycle Hire", "Title"),
        ("Tandems", "Heading1"),
        ("They seat two people.", "Normal"),
    ]
    data = pdf([Paragraph(text, styles[style]) for text, style in lines])
    assert texts("a.pdf", data) == [text for text, _ in lines]
