"""A value, its place and its neighbours are read as the file shows them."""

import io
import zipfile
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from citewise.documents.document import Table
from citewise.documents.formats import ocr
from citewise.documents.lost_words import text_of_part
from citewise.documents.readers import read_document
from tests.support.office import edited, saved, workbook
from tests.support.pdfs import drawn, pdf, png, table

STYLES = getSampleStyleSheet()
with zipfile.ZipFile(Path(__file__).parent / "samples" / "marked-up.zip") as archive:
    MARKED_UP = {name: archive.read(name) for name in archive.namelist()}


def text(name, data):
    return "\n".join(map(text_of_part, read_document(name, data).parts))


def tables(name, data):
    return [part for part in read_document(name, data).parts if isinstance(part, Table)]


def canvas_with(draw):
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    canvas.setFont("Helvetica", 10)
    draw(canvas)
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [(15, '0"%"', "15%"), (15, r"0\%", "15%"), (0.15, "0%", "15%"), (1.5, "[h]:mm", "36:00:00")],
)
def test_a_number_format(value, form, shown):
    assert f"| Oar | {shown} |" in text(
        "a.xlsx", workbook([["Item", "Cut"], ["Oar", value]], formats=[("B2", form)])
    )


@pytest.mark.parametrize("number", [b"31", b"57", b"58"])
def test_a_date_format_that_the_file_names_only_by_number(number):
    data = workbook([["Item", "Due"], ["Oar", 48000]], formats=[("B2", "0.00E+00")])
    assert "2031-06-01" in text("a.xlsx", edited(data, b'numFmtId="11"', b'numFmtId="%b"' % number))


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("Bun: £1\nSoup: £4", "cp1252"), ("Deposit €50", "cp1252"), ("Цена: 5 руб", "cp1251")],
)
def test_a_short_file_in_an_old_encoding(words, encoding):
    assert text("a.txt", words.encode(encoding)) == words


def test_a_sheets_strokes_links_and_comments():
    book = openpyxl.Workbook()
    fee = CellRichText([TextBlock(InlineFont(strike=True), "35"), "42"])
    for row in (["Boat", "Fee", "Form"], ["Punt", fee, "Book"], ["Skiff", 60, "None"]):
        book.active.append(row)
    book.active["B3"].font = Font(strike=True)
    book.active["C2"].hyperlink = "https://a.test/punt"
    book.active["B2"].comment = Comment("Rises in May.", "Clerk")
    read = text("a.xlsx", saved(book))
    assert "| Punt | 42 | Book (https://a.test/punt) |\n| Skiff |  | None |" in read
    assert "Comment by Clerk on “Punt, 42”: Rises in May." in read


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (
            [
                ["Boat", "Fee", None, "Dock", "Depth"],
                ["Punt", 3, None, "East", 2],
                ["Skiff", 4, None, "West", 5],
            ],
            [["Boat", "Fee"], ["Dock", "Depth"]],
        ),
        (
            [
                ["Boat", "May", None, "June", "July"],
                ["Punt", 3, None, 7, 2],
                ["Skiff", 4, None, 8, 5],
            ],
            [["Boat", "May", "June", "July"]],
        ),
    ],
    ids=["two tables", "a spacer"],
)
def test_an_empty_column_parts_tables_but_not_figures(rows, names):
    as_csv = "\n".join(",".join(str(cell or "") for cell in row) for row in rows).encode()
    for name, data in (("a.xlsx", workbook(rows)), ("a.csv", as_csv)):
        assert [list(each.names) for each in tables(name, data)] == names


def test_words_comments_and_page_header():
    document = docx.Document()
    run = document.add_paragraph().add_run("The deposit is 200.")
    document.add_comment(run, "Make it 300.", author="Clerk")
    document.sections[0].header.paragraphs[0].text = "Form HB-12, revision 3"
    read = text("a.docx", saved(document))
    assert "200.\nComment by Clerk on “The deposit is 200.”: Make it 300." in read
    assert read.count("Form HB-12, revision 3") == 1


@pytest.mark.parametrize("name", sorted(MARKED_UP))
def test_changed_struck_hidden_and_raised_text(name):
    read = text(name, MARKED_UP[name])
    assert all(
        words in read for words in ("The fee is 42 pounds.", "It takes 14 days.", "10^5 turns")
    )
    assert "unseen" not in read


def test_opendocuments_fields_comments_and_page_header():
    read = text("a.odt", MARKED_UP["terms.odt"])
    assert all(
        words in read for words in ("Berth: D7", "Comment by Clerk: Ask first.", "Form HB-12")
    )


def test_mail_text_on_both_sides_of_a_picture():
    message = EmailMessage()
    message.set_content("Before it.")
    message.add_attachment(png([""]), "image", "png", disposition="inline", filename="a.png")
    message.add_attachment("After it.", disposition="inline")
    assert text("a.eml", message.as_bytes()).endswith("Before it.\n(Picture)\nAfter it.")


@pytest.mark.parametrize(
    ("name", "cues", "expected"),
    [
        (
            "a.vtt",
            (
                "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ida>We sail\n\n00:02.000 --> 00:03.000\n"
                "<v Ida>at six.\n\n00:04.000 --> 00:05.000\n<v Jo>Fine &amp; good."
            ),
            "(00:00:01) Ida: We sail at six.\n(00:00:04) Jo: Fine & good.",
        ),
        (
            "a.srt",
            (
                "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>六点</i>\r\n\r\n2\r\n00:00:02,000 "
                "--> 00:00:03,000\r\n开船。"
            ),
            "(00:00:01) 六点开船。",
        ),
    ],
)
def test_a_transcript(name, cues, expected):
    assert text(name, cues.encode()) == expected


def test_a_pdfs_strokes_links_and_comments():
    words = 'Pay <strike>35</strike> 42 <u>pounds</u> by <a href="https://a.test/pay">card</a>.'
    assert text("a.pdf", pdf([words])) == "Pay 42 pounds by card (https://a.test/pay)."
    assert text("a.pdf", pdf(["押金为<strike>三十五</strike>四十二元。"])) == "押金为四十二元。"

    def noted(canvas):
        canvas.drawString(70, 700, "Pay by card.")
        canvas.textAnnotation("Cash too.", Rect=(200, 700, 220, 720))

    assert text("a.pdf", canvas_with(noted)).endswith("Comment: Cash too.")


def test_each_command_stays_under_its_step():
    steps = []
    for number, command in enumerate(
        ["boatctl inspect --all hulls.csv --report long\nboatctl hold", "boatctl launch"], 1
    ):
        steps += [
            platypus.Paragraph(f"{number}. Do this:"),
            platypus.Preformatted(command, STYLES["Code"]),
        ]
    read = text(
        "a.pdf", pdf(["The yard launches boats on every spring tide, weather allowing.", *steps])
    )
    assert read.endswith("boatctl hold\n```\n2. Do this:\n```\nboatctl launch\n```")


def test_a_margin_note_stays_out_of_the_sentence():
    lines = [
        "The hull is scraped and then left to dry in the open air for",
        "a whole week before the first coat of primer is brushed on to",
        "the bare wood, and for two more days before the second coat.",
    ]

    def draw(canvas):
        for at, line in enumerate(lines):
            canvas.drawString(100, 700 - 13 * at, line)
        canvas.setFont("Helvetica-Oblique", 7)
        canvas.drawString(400, 687, "too long?")

    assert text("a.pdf", canvas_with(draw)) == " ".join(lines) + "\ntoo long?"


def test_each_table_stays_under_its_own_short_heading():
    story = []
    for name, fee in (("Summer", "90"), ("Winter", "20")):
        rows = [["Boat", "Fee"], ["Punt", fee], ["Skiff", fee + "0"]]
        story += [
            platypus.Paragraph(name, STYLES["Heading1"]),
            platypus.Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]),
        ]
    read = text("a.pdf", pdf(story))
    assert read.index("Summer") < read.index("90") < read.index("Winter") < read.index("| 20")


def test_a_row_that_crosses_a_page_is_one_row():
    first = [["Boat", "Fee", "Rule"], ["Punt", "3", "No dogs."], ["Skiff", "4", "Back by"]]
    data = pdf(
        [table(first, True)], [table([["", "", "sunset."], ["Yawl", "9", "Crew of two."]], True)]
    )
    [found] = tables("a.pdf", data)
    assert [row.cells[2] for row in found.rows] == ["No dogs.", "Back by sunset.", "Crew of two."]
    assert [area[0] for area in found.rows[1].areas] == [1, 2]


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [("self-", "service", "self-service"), ("inter-", "national", "international")],
)
def test_a_hyphen_at_a_lines_end_stays_only_in_a_compound(first, second, whole):
    lines = [
        f"Tickets for the ferry are sold on the quay, at the {first}",
        f"{second} desk beside the ramp, until the last boat.",
    ]
    assert whole in text("a.pdf", drawn([(70, 100 + 12 * n, line) for n, line in enumerate(lines)]))


def test_a_scan_with_typed_lines_at_its_edges_is_still_a_scan(monkeypatch):
    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(png(["Rent"]))), 0, 0, 595, 842)
        canvas.drawString(
            30,
            15,
            (
                "This copy was received by the records office, which keeps the signed original "
                "in its safe for ten years"
            ),
        )

    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert "has no text layer" in read_document("a.pdf", canvas_with(draw)).warnings[0].text()


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (
            [["Boat", "Lowest", "Highest"], ["", "daily", "daily"], ["", "fee", "fee"]],
            ["Boat", "Lowest daily fee", "Highest daily fee"],
        ),
        (
            [["draft", "", "ask Jo"], ["old", "", "see May"], ["Boat", "Low", "High"]],
            ["Boat", "Low", "High"],
        ),
    ],
)
def test_a_header_over_several_rows_or_under_stray_notes(top, names):
    [found] = tables("a.xlsx", workbook([*top, ["Punt", 3, 5], ["Skiff", 4, 8]]))
    assert (list(found.names), len(found.rows)) == (names, 2)


def test_code_in_a_pdf_keeps_its_indentation():
    code = "for boat in fleet:\n    if boat.leaks:\n        haul(boat)"
    data = pdf(
        ["Run this check at the end of the season.", platypus.Preformatted(code, STYLES["Code"])]
    )
    assert f"```\n{code}\n```" in text("a.pdf", data)
