import pytest

from citewise.core.errors import UnreadableFileError
from citewise.documents import archives
from citewise.documents.document import Block, Heading
from citewise.documents.readers import read_document
from tests.support.office import zipped

CHINESE_STOPWORDS = "员工应在返回后十五个工作日内提交报销单，金额超过五千元的须由部门负责人审批。"
TRADITIONAL = "員工應在返回後十五個工作日內提交報銷單，金額超過五千元的須由部門負責人審批。"
WESTERN = "The café’s “naïve” menu costs €12 – déjà vu for the hôtel’s guests."


def test_markdown_keeps_source_text_and_finds_real_headings():
    source = (
        "---\ntitle: 'Guide'\n---\n## The *first* `part`\n\nSee [this](a.md).\n\n"
        "<!-- hidden -->\n\n```\n# not a heading\n\nx = 1\n```\n\nUnderlined\n---\n\n- a\n- b\n"
    )
    document = read_document("a.MD", source.encode())
    assert document.title == "Guide"
    assert document.parts == [
        Heading("The first part", 2),
        Block("See [this](a.md)."),
        Block("```\n# not a heading\n\nx = 1\n```"),
        Heading("Underlined", 2),
        Block("- a\n- b"),
    ]


@pytest.mark.parametrize(
    ("source", "title"),
    [("# One\n\na\n\n## Two\n\nb", "One"), ("# One\n\na\n\n# Two\n\nb", ""), ("a", "")],
)
def test_a_heading_is_the_title_only_if_it_covers_the_document(source, title):
    assert read_document("sub/notes.md", source.encode()).title == title


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE_STOPWORDS, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk")),
        (TRADITIONAL, "big5"),
        (WESTERN, "cp1252"),
        (WESTERN, "utf-16-le"),
    ],
)
def test_text_reads_the_same_in_any_encoding(text, encoding):
    data = f"{text}\r\n\r\n{text}\r\n".encode(encoding)
    assert read_document("a.txt", data).parts == [Block(text), Block(text)]


@pytest.mark.parametrize(
    ("name", "data", "cure"),
    [
        ("a.txt", bytes(range(256)) * 8, "save it as UTF-8"),
        ("a.xyz", b"a", "save it as PDF"),
        ("a.DOC", b"", "save it as .docx"),
        ("a.et", b"", "convert-to xlsx"),
        ("a.caj", b"", "CAJViewer"),
        ("a.docx", b"text", "damaged"),
        ("a.xlsx", bytes.fromhex("d0cf11e0"), "password"),
    ],
)
def test_what_cannot_be_read_says_what_to_do(name, data, cure):
    with pytest.raises(UnreadableFileError, match=cure):
        read_document(name, data)


def test_restructured_text_takes_its_levels_from_first_use():
    source = (
        b".. _top:\n\n=====\nGuide\n=====\n\nSetup\n~~~~~\n\nPlug it in.\n\nUse\n~~~\nPress it."
    )
    document = read_document("a.rst", source)
    assert document.title == "Guide"
    assert document.parts[1:] == [
        *(Heading("Setup", 2), Block("Plug it in.")),
        *(Heading("Use", 2), Block("Press it.")),
    ]


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNZIPPED_BYTES", 1000)
    with pytest.raises(UnreadableFileError, match="unpacks to over"):
        read_document("a.epub", zipped({"big": "0" * 1001}))
