import ast
import tomllib

import pytest

from citewise.migrations.notices import recognised
from citewise.store.store import entry_in
from tests.support.paths import PROJECT

SAID_BY = ("UnreadableFileError", "ChatError", "BadReplyError", "StillIndexingError")


def test_every_error_that_the_page_shows_is_raised_as_a_code():
    raised = [
        node.args[0]
        for file in (PROJECT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(SAID_BY)
    ]
    assert len(raised) > 15
    assert [ast.unparse(m) for m in raised if isinstance(m, ast.Constant | ast.JoinedStr)] == []


@pytest.mark.parametrize(
    ("stored", "code"),
    [
        ("it holds a private key or an access token, which was blanked out", "secret_blanked"),
        (
            "its attachment a.key was not read: .key files are not supported; save it",
            "attachment_unread",
        ),
        (
            "in its attachment a.eml, its attachment b was not read: it is damaged",
            "attachment_unread",
        ),
        (
            'page 2 has no text layer and was not read; for OCR, run `pip install ".[ocr]"` in a '
            "citewise checkout and ingest again",
            "install_ocr",
        ),
        ("in this old format, tables may be misread; save it as .docx", "old_format"),
    ],
)
def test_a_warning_that_was_stored_in_english_keeps_its_words_and_its_effect(stored, code):
    entry = entry_in({"root": "r", "source": "s", "warnings": [stored], "error": stored})
    assert (entry.warns_of(code), str(entry.warnings[0]), str(entry.error)) == (
        True,
        stored,
        stored,
    )


@pytest.mark.parametrize(
    ("text", "code", "chinese"),
    [
        ("it is over 200 MB; split it", "file_too_large", "文件超过 200 MB；请拆分"),
        ("The tool {x} failed: it timed out.", "tool_failed", "工具 {x} 出错：超时。"),
        ("Something else; and more", "", "Something else；and more"),
    ],
)
def test_values_and_clauses_are_worded_too(text, code, chinese):
    assert (recognised(text).code, recognised(text).text("zh")) == (code, chinese)


@pytest.mark.parametrize(("function", "section"), [("notice", "notices"), ("turn.say", "phrases")])
def test_every_message_is_in_the_catalogue_and_is_given_its_values(function, section):
    catalogue = tomllib.loads((PROJECT / "src/citewise/core/messages.toml").read_text("utf-8"))
    calls = [
        node.args
        for file in (PROJECT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == function
    ]
    named = [
        (code.value, rest)
        for code, *rest in calls
        if getattr(code, "value", "") and isinstance(code, ast.Constant)
    ]
    assert len(named) > 10
    for code, values in named:
        if not any(isinstance(value, ast.Starred) for value in values):
            assert [text.count("{") for text in catalogue[section][code]] == [len(values)] * 2, code
