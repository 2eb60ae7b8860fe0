import pytest

from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Block, Heading, Table
from citewise.documents.formats import ocr
from citewise.documents.formats.pdf import pages, reader
from citewise.documents.readers import read_document
from tests.support.pdfs import drawn, pdf, picture_of, table
from tests.support.servers import FIELD_TRIAL


def test_title_headings_and_pages_are_kept():
    document = reader.read(FIELD_TRIAL)
    assert document.title == "Field Trial"
    assert document.parts[-2:] == [
        Heading("Results", 2),
        Block("Irrigating by sensor cut the orchard's water use by 31 percent.", page=3),
    ]


def test_wrapped_chinese_lines_join_without_spaces():
    paragraph = "员工应在返回后十五个工作日内提交报销单，金额超过五千元的须由部门负责人审批。" * 4
    assert reader.read(pdf([paragraph])).parts == [Block(paragraph, page=1)]


def test_the_parsers_markup_does_not_leak_into_the_text():
    data = pdf(["Give <b>every</b> user the *ALLOBJ right with max_retries set to 2 * 3."])
    [block] = reader.read(data).parts
    assert block.text == "Give every user the *ALLOBJ right with max_retries set to 2 * 3."


def test_a_large_line_with_nothing_under_it_is_kept_as_text():
    data = pdf(["# Report", "## Written at the orchard"], ["## Summary", "It rained. " * 30])
    assert Block("Written at the orchard", page=1) in reader.read(data).parts


def test_without_ocr_a_scanned_page_is_named_and_a_blank_one_is_not(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    scan = picture_of(["The valve opens at 40 kPa."])
    [warning] = map(str, reader.read(pdf(["One."], [], [scan], [scan])).warnings)
    assert warning.startswith("page 3-4 has no text layer")
    with pytest.raises(UnreadableFileError, match=r"pip install .*\[ocr\]"):
        reader.read(pdf([scan]))


def test_with_ocr_a_scanned_page_is_read():
    document = reader.read(pdf(["One."], [picture_of(["The valve opens at 40 kPa."])]))
    assert document.parts[-1] == Block("The valve opens at 40 kPa.", page=2)
    assert document.warnings == []


@pytest.mark.parametrize(
    "line",
    ["Ô±¹¤Ó¦ÔÚ·µ»ØºóÊ®Îå¸ö¹¤×÷ÈÕÄÚÌá½»±¨Ïúµ¥", "Wkh ydoyh rshqv dw iruwb nlorsdvfdov vwulfwob"],
)
def test_a_garbled_text_layer_is_not_indexed(monkeypatch, line):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    document = reader.read(pdf(["A sound page."], [line] * 8))
    assert document.parts == [Block("A sound page.", page=1)]
    assert "page 2 has a garbled text layer" in document.warnings[0].text()


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_caption_and_header_across_pages(ruled):
    rows = [["Item", "This year", "Last year"]]
    rows += ([f"Account {chr(65 + n % 26)}{n}", f"{n},100.50", f"-{n}.25"] for n in range(1, 71))
    [found] = read_document("a.pdf", pdf(["In thousands of euros", table(rows, ruled)])).parts
    assert (found.caption, found.header.split("\n")[0]) == (
        "In thousands of euros",
        "| Item | This year | Last year |",
    )
    assert [row.text for row in found.rows] == [f"| {' | '.join(row)} |" for row in rows[1:]]
    assert (found.rows[0].page, found.rows[-1].page) == (1, 2)


def test_merged_header_cells_name_every_column_under_them():
    rows = [["Region", "2023", "", "2024", ""], ["", "Sales", "Profit", "Sales", "Profit"]]
    rows += [["North", "10", "1", "20", "2"], ["South", "30", "", "40", "4"]]
    spans = [((0, 0), (0, 1)), ((1, 0), (2, 0)), ((3, 0), (4, 0))]
    [found] = reader.read(pdf([table(rows, True, spans)])).parts
    assert isinstance(found, Table)
    assert found.header.startswith(
        "| Region | 2023 Sales | 2023 Profit | 2024 Sales | 2024 Profit |"
    )
    assert found.rows[1].text == "| South | 30 |  | 40 | 4 |"


def test_an_empty_tick_box_stays_with_its_label():
    lines = [(60, 200, "公司是否更换了会计师事务所"), (60, 218, "□ 是 √ 否")]
    [block] = reader.read(drawn(lines)).parts
    assert "".join(block.text.split()) == "公司是否更换了会计师事务所□是√否"


def test_a_running_header_is_kept_once_and_page_numbers_never():
    sheets = [
        [
            (60, 40, f"Orchard Report, sheet {n}"),
            (60, 300, f"Row {n} was pruned."),
            (300, 800, str(n)),
        ]
        for n in range(1, 5)
    ]
    texts = [part.text for part in reader.read(drawn(*sheets)).parts]
    assert texts == ["Orchard Report, sheet 1", *(f"Row {n} was pruned." for n in range(1, 5))]


def test_columns_are_read_in_turn_and_a_broken_word_is_mended():
    left = ["The probes were buried between the rows of"] * 9 + [
        "apple trees, where they recorded the tem-"
    ]
    right = ["perature of the soil in every hour of the day."] + [
        "Rain was rare in the summer of that year."
    ] * 9
    lines = [
        (x, 200 + 12 * n, t)
        for x, column in ((60, left), (320, right))
        for n, t in enumerate(column)
    ]
    text = " ".join(part.text for part in reader.read(drawn(lines)).parts)
    assert "rows of apple trees, where they recorded the temperature of the soil" in text


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf(["Secret."], password="open"), "needs a password"),
        (b"%PDF-1.4 and nothing more", "damaged"),
        (b"<html></html>", "not a PDF"),
        (b"", "not a PDF"),
    ],
    ids=["locked", "damaged", "renamed", "empty"],
)
def test_an_unreadable_pdf_gives_its_reason(data, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        reader.read(data)


def test_too_many_pages_are_refused_not_cut(monkeypatch):
    monkeypatch.setattr(pages, "MAX_PAGES", 2)
    with pytest.raises(UnreadableFileError, match="over 2 pages"):
        reader.read(FIELD_TRIAL)


def test_a_running_title_that_changes_with_the_section_is_left_out():
    feet = ["2 Chapter 1. Bees", "1.2 Hives 3", "4 Chapter 1. Bees", "1.3 Honey 5"]
    body = [f"Page {word} is about the keeping of bees in a garden." for word in "ABCD"]
    data = drawn(*([(72, 200, text), (72, 800, f)] for text, f in zip(body, feet, strict=True)))
    assert [part.text for part in reader.read(data).parts] == body


def test_a_header_does_not_run_into_a_paragraph_from_the_page_before():
    body = [f"and hive {name} is opened in spring, when the days are warm." for name in "ABCD"]
    data = drawn(
        *(
            [(72, 50, "Chapter 1: Bees"), (500, 50, str(n)), (72, 90, text)]
            for n, text in enumerate(body, start=1)
        )
    )
    assert [part.text for part in reader.read(data).parts if part.page > 1] == body[1:]


def test_numbered_titles_of_slides_are_not_running_titles():
    titles = ["1 Aims", "2 Costs", "3 Risks", "4 Dates"]
    data = drawn(*([(72, 40, title), (72, 300, f"On {title[2:]}.")] for title in titles))
    assert set(titles) <= {part.text for part in reader.read(data).parts}


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("--dry-", "run", "--dry-run"),
        ("help-", "desk@example.org", "help-desk@example.org"),
        ("equip-", "ment", "equipment"),
    ],
)
def test_a_name_keeps_the_hyphen_at_which_its_line_ended(end, start, whole):
    lines = [f"Before the work begins on the site you will need {end}", f"{start} and a permit."]
    [block] = reader.read(drawn([(72, 200 + 12 * n, line) for n, line in enumerate(lines)])).parts
    assert f"need {whole} and" in block.text


def test_digits_in_a_font_that_is_not_embedded_are_read_as_written():
    """It can fail only on a machine that has Chinese fonts, as CI's has."""
    [block] = read_document("a.pdf", pdf(["押金为1290元，电话0123456789，编号AB-7。"])).parts
    assert block.text == "押金为1290元，电话0123456789，编号AB-7。"


def test_a_page_whose_digits_differ_from_the_text_layer_is_not_trusted(monkeypatch):
    def misread(data, parse=pages.parse):
        for page in parse(data):
            for holder in (page, *page.text_items):
                holder.text = holder.text.replace("1290", "1-50")
            yield page

    monkeypatch.setattr(pages, "parse", misread)
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    document = read_document("a.pdf", pdf(["The rent is 700 a month."], ["The deposit is 1290."]))
    assert [part.text for part in document.parts] == ["The rent is 700 a month."]
    assert document.warnings[0].text().startswith("page 2 has a garbled text layer")
