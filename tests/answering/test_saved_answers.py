"""An answer as Word, HTML and Markdown."""

import io
import zipfile

import docx
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from citewise import Answer
from citewise.answering.exporting.files import answer_file
from citewise.core.errors import UsageError

PAGE = """# Two leases

| Lease | Rent | Term |
|---|---|---|
| Quill | **700** euros [1] | a \\| b |

3. Sign it [2]
4. Run `pay --now`
"""
CITED = [
    {"n": 1, "source": "quill.pdf", "page": 2, "heading": "Lease > 4. Rent", "quote": "It is 700."},
    {"n": 2, "source": "steps.txt", "line": 9, "quote": "Sign <b>here</b>."},
]


def saved(kind, text=PAGE, citations=CITED, question="Compare them"):
    answer = Answer(status="answered", answer=text, citations=citations, original_query=question)
    return answer_file(answer, kind)


def as_web_page(kind, *given):
    text = saved(kind, *given).decode()
    return BeautifulSoup(
        MarkdownIt().enable("table").render(text) if kind == "md" else text, "lxml"
    )


def test_word_has_real_tables_and_each_marker_leads_to_its_note():
    document = docx.Document(io.BytesIO(saved("docx")))
    assert [cell.text for cell in document.tables[0].rows[1].cells] == [
        "Quill",
        "700 euros[1]",
        "a | b",
    ]
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts[0] == "Two leases"
    assert "3.\tSign it[2]" in texts
    assert "[1]\tquill.pdf · Lease > 4. Rent · page 2  “It is 700.”" in texts
    body = document.element.body
    assert body.xpath("//w:hyperlink/@w:anchor") == body.xpath("//w:bookmarkStart/@w:name") != []


def test_html_links_each_marker_to_its_note():
    page = as_web_page("html")
    assert [page.select_one(a["href"]).blockquote.text for a in page("a")] == [
        c["quote"] for c in CITED
    ]
    assert [cell.text for cell in page("td")] == ["Quill", "700 euros[1]", "a | b"]


def test_markdown_has_footnotes():
    text = saved("md").decode()
    assert "| Quill | **700** euros[^1] | a \\| b |" in text
    assert "3. Sign it[^2]\n4. Run `pay --now`" in text
    assert "[^2]: steps.txt · line 9: “Sign \\<b\\>here\\</b\\>.”" in text


def test_its_own_words_are_in_the_questions_language():
    page = as_web_page("html", "七百欧元 [1]", CITED[:1], "租金是多少？")
    assert (page.h1.text, page.h2.text) == ("租金是多少？", "出处")
    assert "第 2 页" in page.text


@pytest.mark.parametrize("kind", ["html", "md"])
def test_a_documents_text_stays_text(kind):
    words = "Delete logs/*.old and *.bak in C:\\_logs <script>x</script> ![a](http://h/p.png)"
    page = as_web_page(kind, f"{words} [1]", [{"n": 1, "source": "a.txt", "quote": words}])
    assert page.p.text.startswith(words)
    assert not page(["script", "img", "em"])


@settings(max_examples=25)
@given(st.text("ab |-\n#*`>[1]\x0b\\井", max_size=60))
def test_any_answer_can_be_saved(text):
    cited = [{"n": 1, "source": "a.md", "quote": text}]
    assert zipfile.is_zipfile(io.BytesIO(saved("docx", text, cited, text)))
    assert saved("md", text, cited).startswith(b"# ")
    assert as_web_page("html", text, cited).select("#note-1")


def test_a_refusal_is_not_saved():
    with pytest.raises(UsageError, match="nothing was saved"):
        answer_file(Answer(status="unknown", answer="I don't know."), "docx")
