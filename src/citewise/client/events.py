"""What a client returns besides an Answer."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from citewise.core.answer import Answer, Citation, Status


class Step(BaseModel):
    """Something the graph just did. Its wording is for people, and may change."""

    step: str
    detail: str


class Draft(BaseModel):
    """All that the model has written so far. It is unchecked, and the Answer replaces it."""

    text: str


class Feedback(BaseModel):
    helpful: bool | None = Field(description="Null withdraws the rating.")
    comment: str = Field(default="", max_length=2000)
    message_id: str | None = Field(default=None, description="Of the answer; or give its `run_id`.")
    run_id: str | None = Field(default=None, description="With neither, the last answer is meant.")


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str
    citations: list[Citation] = []
    status: Status | None = None
    feedback: Feedback | None = None


class Thread(BaseModel):
    id: str
    created_at: datetime
    title: str = ""


Event = Step | Draft | Answer
