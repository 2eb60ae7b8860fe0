import pytest

from citewise.documents import pdf as reader
from citewise.documents.document import Block, Heading
from citewise.errors import UnreadableFileError
from tests.support.pdfs import pdf
from tests.support.servers import FIELD_TRIAL


def test_title_headings_and_pages_are_kept():
    document = reader.read_pdf(FIELD_TRIAL)
    assert document.title == "Field Trial"
    assert document.parts[-2:] == [
        Heading("Results", 2),
        Block("Irrigating by sensor cut the orchard's water use by 31 percent.", page=3),
    ]


def test_wrapped_chinese_lines_join_without_spaces():
    paragraph = "员工应在返回后十五个工作日内提交报销单，金额超过五千元的须由部门负责人审批。" * 4
    assert reader.read_pdf(pdf([paragraph])).parts == [Block(paragraph, page=1)]


def test_the_parsers_markup_does_not_leak_into_the_text():
    data = pdf(["Give <b>every</b> user the *ALLOBJ right with max_retries set to 2 * 3."])
    [block] = reader.read_pdf(data).parts
    assert block.text == "Give every user the *ALLOBJ right with max_retries set to 2 * 3."


def test_a_large_line_with_nothing_under_it_is_kept_as_text():
    data = pdf(["# Report", "## Written at the orchard"], ["## Summary", "It rained. " * 30])
    assert Block("Written at the orchard", page=1) in reader.read_pdf(data).parts


def test_a_page_without_text_is_named():
    assert reader.read_pdf(pdf(["One."], [], ["Three."])).warnings == [
        "no text was found on page 2"
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf(["Secret."], password="open"), "needs a password"),
        (pdf([]), "no text layer"),
        (b"%PDF-1.4 and nothing more", "damaged"),
        (b"<html></html>", "not a PDF"),
        (b"", "not a PDF"),
    ],
    ids=["locked", "scan", "damaged", "renamed", "empty"],
)
def test_an_unreadable_pdf_gives_its_reason(data, reason):
    with pytest.raises(UnreadableFileError, match=reason):
        reader.read_pdf(data)


def test_too_many_pages_are_refused_not_cut(monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 2)
    with pytest.raises(UnreadableFileError, match="over 2 pages"):
        reader.read_pdf(FIELD_TRIAL)
