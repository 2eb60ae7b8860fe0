"""What a client returns besides an Answer."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from citewise.core.answer import Answer, Citation


class Step(BaseModel):
    """Something the graph just did. Its wording is for people, and may change."""

    step: str
    detail: str


class Draft(BaseModel):
    """All that the model has written so far. It is unchecked, and the Answer replaces it."""

    text: str


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str
    citations: list[Citation] = []


class Thread(BaseModel):
    id: str
    created_at: datetime
    title: str = ""


Event = Step | Draft | Answer
