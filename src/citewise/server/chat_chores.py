"""Requests that chat programs make for themselves, such as for a title. None is a question."""

import json
import re

from citewise.conversations.sessions import title_of

_LONGEST_TITLE = 50
# Open WebUI wraps the conversation so, and names the key of the JSON that it wants.
_HISTORY = "<chat_history>"
_NOTHING = {"tags": [], "follow_ups": [], "queries": [], "text": "", "prompt": ""}
_ASKS_FOR_A_TITLE = re.compile(r"title|标题", re.I)


def chore_reply(system: str, last: str) -> str | None:
    if last.startswith("### Task:") and _HISTORY in last:
        task, _, history = last.partition(_HISTORY)
        wanted = {key: value for key, value in _NOTHING.items() if f'"{key}"' in task}
        question = history.partition("USER:")[2].partition("ASSISTANT:")[0].partition("</")[0]
        return json.dumps(wanted or {"title": _title(question)}, ensure_ascii=False)
    # Cherry Studio asks in the system message, and sends the conversation as JSON.
    if _ASKS_FOR_A_TITLE.search(system) and last.startswith("[{"):
        try:
            first = json.loads(last)[0]
            return _title(str(first.get("mainText") or first.get("content") or ""))
        except (ValueError, RecursionError):
            return None
    return None


def _title(question: str) -> str:
    return title_of(question)[:_LONGEST_TITLE] or "citewise"
