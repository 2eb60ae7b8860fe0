"""Read labelled questions from CSV or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator

from citewise.client.base import first_problem
from citewise.client.events import Message
from citewise.core.errors import UnreadableFileError, UsageError
from citewise.documents.decoding import read_text
from citewise.documents.formats.delimited import rows_of

_COLUMNS = {
    "id": "id|编号",
    "question": "questions?|query|问题",
    "answers": "(?:expected)?answers?|(?:参考|标准|预期)?答案",
    "sources": "(?:expected)?(?:source|file|document)s?|来源|文件",
    "history": "history|历史",
    "unanswerable": "unanswerable|无法回答|无答案",
    "answerable": "answerable",
}
_NO_ANSWER = ("unanswerable", "无法回答", "不知道")
_YES, _NO = ("x", "是", "wahr", "vrai"), ("否", "falsch", "faux")
_SEVERAL = re.compile(r"[|\n]")


class Case(BaseModel, coerce_numbers_to_str=True):
    id: str
    question: str
    answers: list[str] = []  # Any one of them is right.
    sources: list[str] = []
    history: list[Message] = []
    unanswerable: bool = False

    @field_validator("answers", "sources", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        if isinstance(value, str):
            return [part.strip() for part in _SEVERAL.split(value) if part.strip()]
        return value if isinstance(value, list) else [value]

    @field_validator("history", mode="before")
    @classmethod
    def _earlier_questions(cls, value: object) -> object:
        if isinstance(value, str):
            value = json.loads(value) if value.startswith("[") else _SEVERAL.split(value)
        if not isinstance(value, list):
            return value
        return [{"role": "user", "content": v.strip()} if isinstance(v, str) else v for v in value]

    @field_validator("unanswerable", mode="before")
    @classmethod
    def _as_spreadsheets_say_it(cls, value: object) -> object:
        word = str(value).lower()
        return True if word in _YES else False if word in _NO else value


def read_cases(file: Path) -> list[Case]:
    text = read_text(file)
    try:
        records = _json_lines(text) if text.lstrip().startswith("{") else _table(text)
        cases = [_case(number, record) for number, record in records]
    except (ValueError, UnreadableFileError) as error:
        raise UsageError(f"Cannot use {file}: {error}") from None
    if not cases:
        raise UsageError(f"{file} has no questions. Put one on each line, under a header.")
    return cases


def _json_lines(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                yield number, dict(json.loads(line))
            except (ValueError, TypeError):
                raise ValueError(f"line {number} is not a JSON object.") from None


def _table(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = rows_of(text)
    header = next((i for i, row in enumerate(rows) if "question" in map(_field, row)), None)
    if header is None:
        raise ValueError("no column is headed “question”. Others may be “answers” and “sources”.")
    if len(rows[header]) == 1:  # Then a comma is part of the question.
        rows = rows_of(text, "\t")
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        if any(row[len(rows[header]) :]):
            raise ValueError(
                f"line {number} has more cells than the header. Put its text in quotes."
            )
        if any(row) and row != rows[header]:
            yield number, dict(zip(rows[header], row, strict=False))


def _field(name: str) -> str | None:
    bare = re.sub(r"[\s_-]", "", name.lower())
    return next((field for field, names in _COLUMNS.items() if re.fullmatch(names, bare)), None)


def _case(number: int, record: dict[str, Any]) -> Case:
    fields = {_field(name): value for name, value in record.items() if value not in ("", None)}
    answerable = fields.pop("answerable", None)
    if answerable is not None:
        fields["unanswerable"] = answerable
    try:
        case = Case.model_validate({"id": number} | {k: v for k, v in fields.items() if k})
    except ValidationError as error:
        raise ValueError(f"line {number} is wrong. {first_problem(error)}") from None
    case.unanswerable ^= answerable is not None
    if len(case.answers) == 1 and case.answers[0].lower() in _NO_ANSWER:
        case.answers, case.unanswerable = [], True
    return case
