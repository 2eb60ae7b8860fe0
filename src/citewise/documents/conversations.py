"""Chats, and sheets of questions and answers. A question heads what answers it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewise.documents.document import Block, Heading, Part, Table
from citewise.documents.grids.headers import is_figure

_COLUMNS = {
    "question": r"(?:customer |the )?questions?|q|faq|(?:常见|标准)?问题|问|提问",
    "answer": r"(?:the )?answers?|a|reply|response|(?:标准|参考)?答案|答|回答|解答|答复",
    "time": r"date(?: ?time| and time)?|time(?:stamp)?|sent(?: at)?|(?:发送|消息)?时间|日期",
    "speaker": r"(?:user|sender|author)(?: ?name)?|from|speaker|name|发[送言][人者]|昵称|用户名?",
    "words": r"(?:message )?(?:text|content|body)|message|消息(?:内容)?|(?:聊天)?内容",
    "aside": r".*id|channel|thread|type|attachments?|reactions?|序号|(?:消息)?类型|群名?",
}
_PATTERNS = {kind: re.compile(names) for kind, names in _COLUMNS.items()}
_TIME_OF_DAY = re.compile(r"\d:\d\d")
_QUESTION = re.compile(r"[?？](?!\w*=)|[吗呢][。 ]?$")
_MOST_REPLIES = 2  # Outside a thread, where nothing says that a message is one.
_LEVEL = 9
_MOSTLY = 0.8


class Message(NamedTuple):
    time: str
    speaker: str
    words: str
    replies: Sequence["Message"] = ()
    is_in_a_thread: bool = False  # The rest of which may be in another day's file.

    def __str__(self) -> str:
        return f"({self.time}) {self.speaker}: {self.words}"


def as_conversation(messages: Sequence[Message]) -> Iterator[Part]:
    at = 0
    while at < len(messages):
        message, at = messages[at], at + 1
        replies, is_a_question = list(message.replies), _QUESTION.search(message.words)
        is_open = is_a_question and not (replies or message.is_in_a_thread)
        for later in messages[at : at + _MOST_REPLIES] if is_open else ():
            if later.replies or later.is_in_a_thread or _QUESTION.search(later.words):
                break
            replies.append(later)
            at += 1
        if is_a_question and any(each.speaker != message.speaker for each in replies):
            yield Heading(" ".join(str(message).split()), _LEVEL)
        else:
            yield from [Heading("", _LEVEL)] if replies else []
            yield Block(str(message))
        yield from (Block(str(each)) for each in replies)
        yield from [Heading("", _LEVEL)] if replies else []


def with_conversations(parts: list[Part]) -> list[Part]:
    return [new for part in parts for new in (_read(part) if isinstance(part, Table) else [part])]


def _read(table: Table) -> list[Part]:
    names = (" ".join(name.casefold().replace("_", " ").split()) for name in table.names)
    kinds = [next((k for k, p in _PATTERNS.items() if p.fullmatch(name)), "") for name in names]
    is_whole = all(len(row.cells) == len(kinds) for row in table.rows)
    if table.is_hidden or not table.rows or not is_whole:
        return [table]
    found = _pairs(table, kinds) if {"question", "answer"} <= {*kinds} else _chat(table, kinds)
    title = " · ".join(filter(None, [table.sheet, table.caption]))
    return [Heading(title, _LEVEL - 1), *found, Heading("", _LEVEL - 1)] if found else [table]


def _pairs(table: Table, kinds: list[str]) -> list[Part]:
    """A survey's results repeat their questions or hold figures, and stay a table."""
    asked, answered = kinds.index("question"), kinds.index("answer")
    worded = {row.cells[asked] for row in table.rows if not is_figure(row.cells[answered])}
    if len(worded) < _MOSTLY * len(table.rows) or any(map(is_figure, worded)):
        return []
    parts: list[Part] = []
    for row in table.rows:
        rest = (
            pair
            for at, pair in enumerate(zip(table.names, row.cells, strict=True))
            if at not in (asked, answered)
        )
        others = "; ".join(f"{name}: {cell}" for name, cell in rest if cell)
        text = f"{row.cells[answered]} ({others})" if others else row.cells[answered]
        parts += [Heading(row.cells[asked], _LEVEL), *([Block(text, row.page)] if text else [])]
    return parts


def _chat(table: Table, kinds: list[str]) -> list[Part]:
    """With any other column, such as a status or a rating, it is a table to count."""
    if {*kinds} - {"aside"} != {"time", "speaker", "words"}:
        return []

    def cells(row: Sequence[str], kind: str) -> str:
        return " ".join(cell for cell, its in zip(row, kinds, strict=True) if its == kind)

    own = (row.cells for row in table.rows)
    rows = [Message(cells(r, "time"), cells(r, "speaker"), cells(r, "words")) for r in own]
    is_talk = 1 < len({each.speaker for each in rows}) < len(rows)
    return [*as_conversation(rows)] if is_talk and _TIME_OF_DAY.search(rows[0].time) else []
