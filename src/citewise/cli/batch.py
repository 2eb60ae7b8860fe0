"""Read a JSON Lines file of questions, all of it before any is asked."""

import json
from pathlib import Path

from pydantic import BaseModel, JsonValue, ValidationError

from citewise.client.base import first_problem
from citewise.client.events import Message
from citewise.documents.decoding import read_text
from citewise.errors import UsageError

_EXAMPLE = 'Each line is like {"id": "q1", "question": "..."}.'


class BatchLine(BaseModel):
    id: JsonValue
    question: str
    history: list[Message] | None = None


def read_batch(file: Path) -> list[BatchLine]:
    numbered = enumerate(read_text(file).split("\n"), start=1)
    return [_parse(line, number, file) for number, line in numbered if line.strip()]


def _parse(line: str, number: int, file: Path) -> BatchLine:
    try:
        fields = json.loads(line)
        if isinstance(fields, dict):
            return BatchLine.model_validate({"id": number} | fields)
        problem = "It is not a JSON object."
    except json.JSONDecodeError as error:
        problem = f"It is not JSON ({error.msg}, column {error.colno})."
    except ValidationError as error:
        problem = first_problem(error)
    raise UsageError(f"Line {number} of {file} is wrong. {problem} {_EXAMPLE}")
