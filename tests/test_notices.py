import ast

import pytest

from citewise.notices import worded
from tests.support.paths import PROJECT

SAID_BY = ("warn", "UnreadableFileError", "ChatError", "StillIndexingError")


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
    assert len(said) > 30
    assert [text for text in said if not worded(text).code] == []


@pytest.mark.parametrize(
    ("text", "code", "chinese"),
    [
        ("it is over 200 MB; split it", "file_too_large", "文件超过 200 MB；请拆分"),
        ("The tool {x} failed: it timed out.", "tool_failed", "工具 {x} 出错：超时。"),
        ("Something else; and more", "", "Something else；and more"),
    ],
)
def test_values_and_clauses_are_worded_too(text, code, chinese):
    assert (worded(text).code, worded(text).zh) == (code, chinese)
