"""A user's rating of an answer: kept with its turn, passed to LangSmith, and made a question."""

import json
import logging
import time
import uuid
from collections.abc import Iterator
from itertools import pairwise

from citewise.client.events import Feedback, Message
from citewise.core import tracing
from citewise.core.answer import Json
from citewise.core.errors import UsageError

logger = logging.getLogger(__name__)

LAST_NODE = "respond"  # A change made as this node leaves a thread with nothing to run.
_KEY = "helpful"


def rated(values: Json, feedback: Feedback) -> Json:
    """The answer's message, with the feedback in it."""
    for message in reversed(values.get("messages", [])):
        kept = message.get("response_metadata", {})
        is_meant = feedback.message_id in (None, message["id"]) and feedback.run_id in (
            None,
            kept.get("run_id"),
        )
        if message["type"] == "ai" and is_meant:
            comment = "" if feedback.helpful is None else feedback.comment
            given = {"helpful": feedback.helpful, "comment": comment, "at": time.time()}
            return {
                "role": "assistant",
                "id": message["id"],
                "content": message["content"],
                "response_metadata": kept | {"feedback": given},
            }
    raise UsageError("That answer is not in this conversation. Ask something, and then rate it.")


def rating_key(message: Json) -> str:
    """In a thread's metadata. Unlike its state, that can change while a turn is unfinished."""
    return f"rating {message['id']}"


def rating_of(message: Json, metadata: Json) -> Feedback | None:
    """The later of its two copies. One that an earlier release kept has no time."""
    copies = message.get("response_metadata", {}).get("feedback"), metadata.get(rating_key(message))
    given: Json = max(filter(None, copies), key=lambda each: each.get("at", 0), default={})
    return None if given.get("helpful") is None else Feedback(**given)


def send_to_langsmith(message: Json) -> None:
    """Only while tracing is on. A second rating takes the place of the first."""
    kept = message["response_metadata"]
    if not (kept.get("run_id") and tracing.destination()):
        return
    from langsmith import Client
    from langsmith.utils import LangSmithConflictError, LangSmithError, get_tracer_project

    client, key = Client(auto_batch_tracing=False), uuid.uuid5(uuid.UUID(kept["run_id"]), _KEY)
    helpful, comment = kept["feedback"]["helpful"], kept["feedback"]["comment"]
    try:
        if helpful is None:
            client.delete_feedback(key)
            return
        project = client.read_project(project_name=get_tracer_project()).id
        fields = {"score": int(helpful), "comment": comment}
        try:
            client.create_feedback(
                kept["run_id"],
                _KEY,
                feedback_id=key,
                session_id=project,
                stop_after_attempt=2,
                **fields,
            )
        except LangSmithConflictError:
            client.update_feedback(key, **fields)
    except (LangSmithError, ValueError) as error:
        logger.warning("The rating is kept, but did not reach LangSmith: %s", type(error).__name__)


def as_questions(messages: list[Message], thread_id: str) -> Iterator[str]:
    """Lines for `citewise eval`. A helpful answer is its own label; any other is left to label."""
    for index, (asked, reply) in enumerate(pairwise(messages)):
        if not reply.feedback or asked.role != "user":
            continue
        cited = reply.citations[:1] if reply.feedback.helpful else []
        line = {
            "id": f"{thread_id[:8]}-{index // 2 + 1}",
            "question": asked.content,
            "answers": [each.highlight for each in cited if each.highlight],
            "sources": [each.source for each in cited],
            "unanswerable": bool(reply.feedback.helpful) and reply.status == "unknown",
            "history": [each.model_dump(include={"role", "content"}) for each in messages[:index]],
        }
        yield json.dumps(
            line | reply.feedback.model_dump(include={"helpful", "comment"}), ensure_ascii=False
        )
