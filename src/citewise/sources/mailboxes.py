"""Where the messages of an .mbox file lie, and a name for each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from itertools import pairwise
from typing import IO

from citewise.documents.formats.mail import message_in
from citewise.language.language import well_formed

_OPENING = re.compile(rb"From \S.*\d\d:\d\d|From -?\s*$")
_ESCAPED = re.compile(rb"^>(>*From )", re.M)
_NOT_IN_A_NAME = re.compile(r'[\s\x00-\x1f\\/:*?"<>|]+')
_LONGEST_HEADER, _LONGEST_SUBJECT = 200_000, 80
_EXPUNGED = 0x8  # Thunderbird keeps a deleted message until it compacts the file.
_THROWN_AWAY = {"Spam", "Trash"}  # Gmail's labels.


def message_starts(file: IO[bytes]) -> Iterator[int]:
    at, follows_a_blank = 0, True
    for line in file:
        if follows_a_blank and _OPENING.match(line):
            yield at
        at, follows_a_blank = at + len(line), not line.strip()
    yield at


def named_messages(file: IO[bytes], starts: list[int]) -> Iterator[tuple[str, tuple[int, int]]]:
    """By its day and subject, which stay the same when more mail arrives."""
    for start, end in pairwise(starts):
        file.seek(start)
        header = re.split(rb"\n\r?\n", file.read(min(end - start, _LONGEST_HEADER)), maxsplit=1)[0]
        message, name = message_in(header), ""
        with suppress(Exception):  # A damaged header is reported when the message is read.
            if _is_deleted(message):
                continue
            sent = getattr(message["Date"], "datetime", None)
            subject = well_formed(str(message.get("Subject", "")))[:_LONGEST_SUBJECT]
            name = f"{sent.date() if sent else ''} {subject}"
        yield f"{_NOT_IN_A_NAME.sub(' ', name).strip(' .~') or 'message'}.eml", (start, end)


def as_eml(stored: bytes) -> bytes:
    return _ESCAPED.sub(rb"\1", stored.partition(b"\n")[2]).rstrip(b"\r\n") + b"\n"


def _is_deleted(message: EmailMessage) -> bool:
    labels = str(message.get("X-Gmail-Labels", "")).split(",")
    status = int(str(message.get("X-Mozilla-Status", "0")), 16)
    return bool(status & _EXPUNGED) or not _THROWN_AWAY.isdisjoint(map(str.strip, labels))
