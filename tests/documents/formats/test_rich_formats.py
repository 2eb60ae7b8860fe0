import docx
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Block, Heading, Row, Table
from citewise.documents.formats import ocr
from citewise.documents.readers import read_document
from tests.support.office import saved, zipped
from tests.support.pdfs import png

PAGE = """<html><head><title>Pumps | Acme</title><style>p {}</style></head><body>
<header><a href="/">Acme</a></header><nav>Home</nav>
<ul><li><a href="a">Shop</a><li><a href="b">Blog</a><li><a href="c">Jobs</a></ul>
<form><div class="has-sidebar"><h1>Pumps<a class="headerlink">¶</a></h1><!-- note -->
<p>It moves <b>10</b><sup>3</sup> litres &amp; <a href="x">hums</a>.<script>x()</script></p>
<ol start="3"><li>Open<ul><li>gently</li></ul></li></ol>
<p><input type="checkbox"> Yes <input type="checkbox" checked> No</p>
<table><caption>Prices</caption><tr><th rowspan="2">Model<th colspan="2">Price
<tr><th>Net<th>Gross<tr><td>P1<td>10<td>12</table></div></form>
<footer>© Acme</footer></body></html>"""


def test_a_web_page_is_read_without_its_navigation():
    document = read_document("a.html", PAGE.encode())
    assert document.title == "Pumps"
    assert document.parts == [
        Heading("Pumps", 1),
        Block("It moves 10^3 litres & hums."),
        Block("3. Open\n   - gently"),
        Block("☐ Yes ☑ No"),
        Table([Row(["P1", "10", "12"])], ["Model", "Price Net", "Price Gross"], "Prices"),
    ]


def test_word_keeps_headings_and_reads_a_merged_cell_once():
    source = docx.Document()
    source.add_heading("Handbook", 0)
    source.add_heading("Leave", 2)
    source.add_paragraph("单位：天")
    table = source.add_table(2, 3)
    for cell, text in zip(table._cells, ["Grade", "Summer", "Winter", "A", "25", ""], strict=True):
        cell.text = text
    table.cell(1, 1).merge(table.cell(1, 2))
    document = read_document("a.docx", saved(source))
    assert document.title == "Handbook"
    assert document.parts[1:] == [
        Heading("Leave", 2),
        Table([Row(["A", "25", ""])], ["Grade", "Summer", "Winter"], "单位：天"),
    ]


def test_slides_give_their_text_charts_and_notes_by_number():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Launch"
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    slide.placeholders[1].text = "We ship in May."
    figures = CategoryChartData()
    figures.categories = ["North"]
    figures.add_series("Orders", [12])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 6_000_000, 1, 1, figures)
    slide.notes_slide.notes_text_frame.text = "Mention the delay."
    assert read_document("a.pptx", saved(deck)).parts == [
        *(
            Heading("Launch", 2),
            Block("Launch", 1),
            Heading("Plan", 2),
            Block("We ship in May.", 2),
        ),
        Table([Row(["North", "12"], 2)], ["", "Orders"]),
        Block("Mention the delay.", 2),
    ]


def book(**more):
    items = '<item id="b" href="b.xhtml" media-type="application/xhtml+xml"/>'
    items += '<item id="a" href="a%201.xhtml" media-type="application/xhtml+xml"/>'
    package = f"<package><title>Tides</title><manifest>{items}</manifest>"
    package += '<spine><itemref idref="a"/><itemref idref="b"/></spine></package>'
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="x/book.opf"/></container>',
        "x/book.opf": package,
        "x/a 1.xhtml": "<nav>Contents</nav><h2>Ebb</h2><p>Out.</p>",
        "x/b.xhtml": "<h2>Flow</h2><p>In.</p>",
    }
    return zipped(files | more)


def test_a_book_is_read_in_the_order_of_its_spine():
    document = read_document("a.epub", book())
    assert document.title == "Tides"
    assert document.parts == [Heading("Ebb", 2), Block("Out."), Heading("Flow", 2), Block("In.")]
    with pytest.raises(UnreadableFileError, match="DRM"):
        read_document("a.epub", book(**{"META-INF/encryption.xml": '<a URI="x/b.xhtml"/>'}))


@pytest.mark.slow
def test_a_picture_is_read_by_ocr_or_says_how_to_get_it(monkeypatch):
    picture = png(["The valve opens at 40 kPa."])
    assert read_document("a.PNG", picture).parts == [Block("The valve opens at 40 kPa.")]
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(UnreadableFileError, match="pip install"):
        read_document("a.png", picture)


@pytest.mark.parametrize(
    "page",
    [
        "<h2><button>Keep this</button></h2><p>Two years.</p>",
        '<div class="section" id="keyboard-navigation">Keep this</div>',
        '<h2 id="nav">Keep this</h2><p>Text.</p>',
        "<ul>Keep this<li>and this</li></ul>",
    ],
)
def test_content_that_looks_like_furniture_is_kept(page):
    assert "Keep this" in repr(read_document("a.html", f"{page}<p>{'More. ' * 30}".encode()).parts)


def test_a_sidebar_of_prose_is_kept_and_one_of_links_is_not():
    page = (
        f"<p>{'Main text. ' * 20}</p><div class='sidebar'>Empty the cache weekly.</div>"
        "<div class='sidebar'>See <a href='/x'>Other articles</a></div>"
    )
    text = str(read_document("a.html", page.encode()).parts)
    assert ("Empty the cache" in text, "Other articles" in text) == (True, False)


@pytest.mark.parametrize(
    "turner",
    [
        '<div><div><a href="1.html">Valves</a></div><div><a href="3.html">Fans</a></div></div>',
        '<div class="navfooter"><table><tr><td>Valves</td><td>Fans</td></tr></table></div>',
    ],
)
def test_links_that_turn_the_page_are_not_its_text(turner):
    head = '<link rel="prev" href="1.html"><link rel="next" href="3.html">'
    body = f'<div>See <a href="3.html">the fans</a>. {"More. " * 20}</div>{turner}'
    [part] = read_document("2.html", f"<head>{head}</head>{body}".encode()).parts
    assert part.text.startswith("See the fans.")


def test_an_address_that_a_link_already_shows_is_not_repeated():
    page = b'<p>Write to <a href="mailto:desk%40example.org">desk@example.org</a>.</p>'
    assert read_document("a.html", page).parts == [Block("Write to desk@example.org.")]
