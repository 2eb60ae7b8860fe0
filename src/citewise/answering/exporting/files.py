"""Choose the format of a saved answer."""

from pathlib import PurePath
from typing import Literal, cast, get_args

from citewise.answering.exporting.as_text import as_html, as_markdown
from citewise.answering.exporting.page import Page
from citewise.core.answer import Answer
from citewise.core.errors import UsageError

AnswerFormat = Literal["docx", "html", "md"]

ANSWER_SUFFIXES = tuple(f".{name}" for name in get_args(AnswerFormat))


def answer_format_of(name: str) -> AnswerFormat:
    if (suffix := PurePath(name).suffix.lower()) not in ANSWER_SUFFIXES:
        raise UsageError(
            f"Cannot tell what to write to {name}. End its name in .docx, .html or .md."
        )
    return cast(AnswerFormat, suffix[1:])


def answer_file(answer: Answer, kind: AnswerFormat) -> bytes:
    from citewise.answering.exporting.as_word import as_word  # python-docx is slow to import.

    if answer.status != "answered":
        raise UsageError("There is no answer from the documents, so nothing was saved.")
    return {"docx": as_word, "html": as_html, "md": as_markdown}[kind](Page.of(answer))
