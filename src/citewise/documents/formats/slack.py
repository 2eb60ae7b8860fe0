"""One day of one channel, from a Slack export."""

import html
import re
from datetime import UTC, datetime
from typing import Any

from citewise.documents.conversations import Message, as_conversation
from citewise.documents.document import Document
from citewise.documents.readers import surroundings
from citewise.language.language import well_formed

_TIME = re.compile(r"\d{9,10}\.\d+")
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_NOT_SAID = ("channel_join", "channel_leave", "tombstone", "message_deleted", "message_changed")


def is_a_channel(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(each, dict) and _TIME.fullmatch(str(each.get("ts"))) for each in value)
        and any(each.get("type") == "message" for each in value)
    )


def read(records: list[dict[str, Any]]) -> Document:
    """Times are in UTC, as the export names no zone."""
    names = dict(each.partition(" ")[::2] for each in surroundings.get().people)
    for each in records:
        if isinstance(profile := each.get("user_profile"), dict) and profile.get("real_name"):
            names.setdefault(str(each.get("user")), str(profile["real_name"]))

    def unmarked(match: re.Match[str]) -> str:
        sign, target, label = match.groups()
        if not sign:
            return f"{label} ({target})" if label and label not in target else str(label or target)
        return sign.replace("!", "@") + (label or names.get(target, target))

    threads: dict[str, list[Message]] = {}
    for each in (each for each in records if each.get("subtype") not in _NOT_SAID):
        files = (f"[{f.get('name')}]" for f in each.get("files") or () if isinstance(f, dict))
        words = " ".join([html.unescape(_MARKUP.sub(unmarked, str(each.get("text", "")))), *files])
        user = str(each.get("user") or each.get("username") or each.get("bot_id") or "")
        time = f"{datetime.fromtimestamp(float(each['ts']), UTC):%H:%M}"
        if words.strip():
            name, words = well_formed(names.get(user, user)), well_formed(words.strip())
            message = Message(time, name, words, is_in_a_thread="thread_ts" in each)
            threads.setdefault(str(each.get("thread_ts") or each["ts"]), []).append(message)
    messages = [first._replace(replies=replies) for first, *replies in threads.values()]
    return Document([*as_conversation(messages)])
