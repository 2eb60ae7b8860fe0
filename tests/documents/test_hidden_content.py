"""What an author has hidden stays out, and the ingest says so. What is only folded away is read."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pptx
import pytest
import xlwt
from openpyxl.comments import Comment

from citewise.core.errors import UsageError
from citewise.documents.lost_words import text_of_part
from citewise.documents.readers import read_document
from citewise.library.source_panel import Cited
from tests.support.fakes import STRONG, asking
from tests.support.office import saved, zipped

SECRET, SHOWN = "the marmalade budget", "the lantern schedule"


def read(name, data):
    document = read_document(name, data if isinstance(data, bytes) else data.encode())
    assert all(warning.code for warning in document.warnings)
    return "\n".join(map(text_of_part, document.parts)), "; ".join(map(str, document.warnings))


def stock():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Stock"
    sheet.append(["Item", "Margin", "Amount"])
    for row in (["Rope", "thin", 10], ["Sail", "fat", 20], ["Oar", "slim", 40]):
        sheet.append(row)
    return book, sheet


def test_a_hidden_column_goes_with_its_comments():
    book, sheet = stock()
    sheet.column_dimensions["B"].hidden = True
    sheet["B2"].comment = Comment(SECRET, "Ida")
    text, warnings = read("a.xlsx", saved(book))
    assert text == "Stock\n| Item | Amount |\n|-|-|\n| Rope | 10 |\n| Sail | 20 |\n| Oar | 40 |"
    assert warnings == "hidden columns of the sheet Stock were left out: B"


def test_filtered_rows_and_collapsed_groups_are_read():
    book, sheet = stock()
    sheet.auto_filter.ref, sheet.row_dimensions[2].hidden = "A1:C3", True
    sheet.row_dimensions.group(4, 4, hidden=True)
    sheet.column_dimensions.group("B", "B", hidden=True)
    text, warnings = read("a.xlsx", saved(book))
    assert ("| Rope | thin | 10 |" in text, "| Oar | slim | 40 |" in text, warnings) == (
        True,
        True,
        "",
    )


def test_a_sum_says_that_hidden_rows_were_left_out(tmp_path):
    book, sheet = stock()
    sheet.row_dimensions[3].hidden = True
    with asking(tmp_path, {"a.xlsx": saved(book)}) as ask:
        answer = ask("total amount").answer
    assert answer.startswith("**50**")
    assert "The hidden rows of a.xlsx · Stock were left out." in answer


def test_an_old_workbook_keeps_what_it_hides():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Stock")
    for row, cells in enumerate([("Item", "Note", "Amount"), ("Rope", SECRET, 1), ("Oar", "", 2)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.col(1).hidden = True
    book.save(file)
    text, warnings = read("a.xls", file.getvalue())
    assert (SECRET in text, "| Rope | 1 |" in text, "left out: B" in warnings) == (
        False,
        True,
        True,
    )


def test_an_old_workbook_leaves_out_struck_text_and_a_sheet_that_excel_cannot_show():
    book, file, struck = xlwt.Workbook(), io.BytesIO(), xlwt.easyxf("font: struck_out on")
    sheet = book.add_sheet("Stock")
    for column, cells in enumerate([("Item", "Rope", "Oar"), ("Amount",)]):
        for row, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write(1, 1, 20, struck)
    sheet.write_rich_text(2, 1, [("35", struck.font), ("42", xlwt.Font())])
    macros = book.add_sheet("Macros")
    macros.write(0, 0, SECRET)
    macros.visibility = 2
    book.save(file)
    text, _ = read("a.xls", file.getvalue())
    assert [each in text for each in ("20", "35", "| Oar | 42 |", SECRET)] == [0, 0, 1, 0]


def test_a_hidden_slide_of_an_old_presentation_is_left_out():
    with zipfile.ZipFile(Path(__file__).parent / "formats/samples/hidden-slide.zip") as archive:
        text, warnings = read("a.ppt", archive.read("a.ppt"))
    assert (SECRET in text, SHOWN in text, "slide 2 is hidden" in warnings) == (False, True, True)


def test_an_open_document_sheet_tells_hidden_from_filtered():
    def row(visibility, *cells):
        inner = "".join(f"<t:table-cell><x:p>{cell}</x:p></t:table-cell>" for cell in cells)
        return f'<t:table-row t:visibility="{visibility}">{inner}</t:table-row>'

    content = (
        '<o:document-content xmlns:o="o" xmlns:t="t" xmlns:x="x"><o:body><o:spreadsheet>'
        '<t:table t:name="Stock"><t:table-column/><t:table-column t:visibility="collapse"/>'
        f"<t:table-column/>{row('visible', 'Item', 'Note', 'Amount')}"
        f"{row('filter', 'Rope', SECRET, 1)}{row('collapse', 'Sail', '', 2)}"
        f"<t:table-row-group>{row('collapse', 'Oar', '', 3)}</t:table-row-group>"
        "</t:table></o:spreadsheet></o:body></o:document-content>"
    )
    text, warnings = read("a.ods", zipped({"content.xml": content, "META-INF/manifest.xml": ""}))
    assert text == "Stock\n| Item | Amount |\n|-|-|\n| Rope | 1 |\n| Oar | 3 |"
    assert ("left out: B" in warnings, "left out: 3" in warnings) == (True, True)


def test_a_hidden_slide_is_left_out_and_the_others_keep_their_numbers():
    deck = pptx.Presentation()
    for words in (SECRET, SHOWN):
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = words
    deck.slides[0].element.set("show", "0")
    document = read_document("a.pptx", saved(deck))
    assert [(part.text, part.page) for part in document.parts[1:]] == [(SHOWN, 2)]
    assert (document.title, *map(str, document.warnings)) == (
        SHOWN,
        "slide 1 is hidden, and was left out",
    )


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.eml"])
@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden>\n\n<p>{}</p>\n\n</div>",
        '<div style="color: red; DISPLAY : none !important"><div>x</div><p>{}</p></div>',
        '<p style="visibility:hidden">{}</p>',
        '<p>Some words <span style="display:none">{}</span> more.</p>',
        '<style>.draft, p::before {{ display: none }}</style>\n\n<p class="draft">{}</p>',
        "<table><tr><td>a</td><td>b</td></tr><tr hidden><td>{}</td><td>c</td></tr></table>",
    ],
)
def test_hidden_html_is_left_out(name, markup):
    head = "Content-Type: text/html\n\n" if name == "a.eml" else ""
    text, warnings = read(name, f"{head}{markup.format(SECRET)}\n\n<p>{SHOWN}</p>")
    assert (SECRET in text, SHOWN in text, warnings) == (False, True, "hidden text was left out")


@pytest.mark.parametrize(
    "markup",
    [
        '<div role="tabpanel" hidden>{}</div>',
        '<nav><a href="#two">Two</a></nav><div id="two" style="display:none">{}</div>',
        '<button onclick="open()">Why?</button><div style="display:none">{}</div>',
        '<div class="accordion-item"><div class="body" hidden>{}</div></div>',
        '<style>.a {{display:none}} :checked ~ .a {{display:block}}</style><p class="a">{}</p>',
        '<style>@media print {{ .a {{display:none}} }}</style><p class="a">{}</p>',
        '<p hidden="until-found">{}</p>',
        "<details><summary>Why?</summary>{}</details>",
        '<body style="display:none"><p>{}</p></body>',
    ],
)
def test_tabs_and_accordions_are_read(markup):
    text, warnings = read("a.html", markup.format(SHOWN))
    assert (SHOWN in text, warnings) == (True, "")


def test_markdown_keeps_hidden_markup_that_it_shows_as_code_and_drops_comments():
    source = f"Write `<p hidden>` so. <!-- {SECRET} -->\n\n```\n<p hidden>{SHOWN}</p>\n```"
    text, warnings = read("a.md", source)
    assert (SECRET in text, SHOWN in text, "`<p hidden>`" in text, warnings) == (
        False,
        True,
        True,
        "",
    )


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    book, _ = stock()
    for name, state in (("Payroll", "hidden"), ("Macros", "veryHidden")):
        sheet = book.create_sheet(name, 0)
        sheet.sheet_state = state
        for row in (["Person", "Remark"], ["Ida", f"{SECRET} {name}"], ["Jo", "none"]):
            sheet.append(row)
    book.active = 2
    with asking(tmp_path_factory.mktemp("hidden"), {"a.xlsx": saved(book)}) as ask:
        yield ask


def test_no_way_of_reading_shows_a_hidden_sheet(ask):
    client, library = ask.client, ask.library
    [document] = client.documents()
    pane = library.viewer.open(library.store(), Cited(document=document.id, position=0))
    seen = [
        client.read("a.xlsx"),
        client.search_exact("marmalade"),
        pane,
        *client.search("marmalade"),
        *(
            ask(question, {"marmalade": STRONG})
            for question in ("Which hidden remark has Ida?", "Summarize a.xlsx")
        ),
    ]
    assert [each for each in seen if "marmalade" in each.model_dump_json()] == []
    assert ("Rope" in seen[0].text, "Rope" in pane.passages[0].text) == (True, True)
    assert len(document.warnings) == 2
    with pytest.raises(UsageError, match="no such section"):
        client.read("a.xlsx", "Payroll")


def test_a_question_may_name_a_hidden_sheet_unless_excel_itself_cannot_show_it(ask):
    named = ask("What is the remark for Ida in Payroll?", {"Ida": STRONG})
    assert (SECRET in named.answer, named.warning_codes) == (True, ["source_hidden"])
    assert SECRET not in ask("Is Ida on the payroll?", {"Ida": STRONG}).answer
    assert SECRET not in ask("What is the remark for Ida in Macros?", {"Ida": STRONG}).answer
