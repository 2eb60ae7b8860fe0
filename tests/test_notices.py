import ast
import tomllib

import pytest

from citewise.core.messages import recognised
from tests.support.paths import PROJECT

SAID_BY = ("UnreadableFileError", "ChatError", "BadReplyError", "StillIndexingError")


def sentences_in_the_source():
    for file in (PROJECT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(SAID_BY):
                parts = getattr(node.args[0], "values", node.args[:1])
                texts = [part.value if isinstance(part, ast.Constant) else "7" for part in parts]
                if len(text := "".join(texts)) > 25 and "7 are not" not in text:
                    yield f"{text}." if text.endswith(". 7") else text


def test_every_warning_and_refusal_in_the_source_has_a_code():
    said = list(sentences_in_the_source())
    assert len(said) > 15
    assert [text for text in said if not recognised(text).code] == []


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
