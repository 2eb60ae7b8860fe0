"""No regular expression in the product takes long over the longest question there may be."""

import importlib
import pkgutil
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import citewise
from citewise.language.question import MAX_QUESTION_CHARACTERS
from tests.support.fakes import asking
from tests.support.paths import PROJECT

PIECES = [*"aA1 .,-(“|*_\n的第%", "a ", "1,", "1.", "A ", "of ", "and ", "第1", "的 ", "[1]", "a-"]
OPENINGS = ["", "What is the meaning of ", "compare ", "total of ", "section ", "请总结"]
ENDINGS = ["", " in short, please?", "是多少？", "!"]
CAP_SECONDS = 150  # Linear work takes a tenth of this, and one cubic pattern takes hours.


def repetitive(count):
    chosen = random.Random(15)
    for piece in PIECES * count:
        middle = (piece * MAX_QUESTION_CHARACTERS)[: MAX_QUESTION_CHARACTERS - 50]
        yield chosen.choice(OPENINGS) + middle + chosen.choice(ENDINGS)


def patterns():
    for module in pkgutil.walk_packages(citewise.__path__, "citewise."):
        if module.name.split(".")[1] in ("agent", "answering", "language", "search", "tables"):
            for value in vars(importlib.import_module(module.name)).values():
                values = value.values() if isinstance(value, dict) else [value]
                yield from (each for each in values if isinstance(each, re.Pattern))


def exercise():
    found = set(patterns())
    assert len(found) > 30
    for pattern in found:
        print(pattern.pattern, flush=True)
        for text in repetitive(1):
            pattern.findall(text)
    files = {"a.md": "The lamp is red.", "b.csv": "item,total\nlamp,3\nmat,4"}
    with tempfile.TemporaryDirectory() as folder, asking(Path(folder), files) as ask:
        for text in repetitive(1):
            print(text[:60], flush=True)
            thread = ask(text, {"lamp": 4}).thread_id
            assert ask("And the lamp?", {"lamp": 4}, thread_id=thread).status != "failed"


@pytest.mark.slow
def test_long_repetitive_questions_and_histories_end():
    """In a process of its own, as nothing can interrupt a pattern."""
    command = [sys.executable, "-m", "tests.language.test_patterns"]
    subprocess.run(command, cwd=PROJECT, timeout=CAP_SECONDS, check=True)


if __name__ == "__main__":
    exercise()
