"""Saved e-mails, with their attachments."""

import email
import email.policy
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage
from typing import NamedTuple, cast

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import Notice, notice
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Figure, Heading, Part
from citewise.documents.formats import html, plain
from citewise.documents.ignored_names import file_name_of, reasons_to_ignore
from citewise.documents.readers import (
    as_read,
    may_have_attachments,
    reader_for,
    surroundings,
)
from citewise.language.language import well_formed

_MOST_NESTED = 4
_CODE_PAGE = 0x3FFD
_GB2312_IN_A_HEADER = re.compile(rb"=\?gb2312\?", re.I)  # Mailers say so of any Chinese.

_depth = ContextVar("depth", default=0)


class _Mail(NamedTuple):
    fields: dict[str, str]
    sent: datetime | None
    bodies: Iterable[Document]
    attachments: Iterable[tuple[str, bytes | None]]


def read_eml(data: bytes) -> Document:
    return _with_attachments(_open_eml(data))


def read_msg(data: bytes) -> Document:
    return _with_attachments(_open_msg(data))


def read_web_archive(data: bytes) -> Document:
    """A page saved as one file is written as a mail, with the page as its first part."""
    pages = (part for part in message_in(data).walk() if part.get_content_type() == "text/html")
    if (page := next(pages, None)) is None:
        raise UnreadableFileError(notice("file_wrong_extension").then(notice("save_again")))
    if page.get_content_charset():
        return _shown_part(page)
    return html.read(cast(bytes, page.get_payload(decode=True)))


def message_in(data: bytes) -> EmailMessage:
    data = _GB2312_IN_A_HEADER.sub(b"=?gb18030?", data)
    return email.message_from_bytes(data, policy=email.policy.default)


def attachment_names(name: str, data: bytes, depth: int = 1) -> Iterator[str]:
    """With those of any mail that is attached. A damaged mail is reported when it is read."""
    with suppress(Exception):
        mail = _open_msg(data) if name.lower().endswith(".msg") else _open_eml(data)
        for attached, content in mail.attachments:
            yield well_formed(attached)
            if content and may_have_attachments(attached) and depth < _MOST_NESTED:
                yield from attachment_names(attached, content, depth + 1)


def _open_eml(data: bytes) -> _Mail:
    message = message_in(data)
    fields = {name: str(message.get(name, "")) for name in ("Subject", "From", "To", "Cc", "Date")}
    sent = getattr(message["Date"], "datetime", None)
    return _Mail(fields, sent, map(_shown_part, _bodies(message)), _attachments(message))


def _shown_part(part: EmailMessage) -> Document:
    content = cast(bytes, part.get_payload(decode=True))
    if part.get_content_maintype() == "image":
        return Document([Figure("", picture=content)])
    return _body(decode(content, part.get_content_charset()), part.get_content_subtype() == "html")


def _open_msg(data: bytes) -> _Mail:
    from oxmsg import Message

    message = Message.load(io.BytesIO(data))
    own = message.properties

    def text(words: str | None) -> str:
        """Where an old file names no code page, the library reads its bytes as Latin-9."""
        if own.string_props_are_unicode or own.int_prop_value(_CODE_PAGE) or not words:
            return words or ""
        with suppress(UnicodeError):
            return decode(words.encode("iso-8859-15"), own.body_encoding)
        return words

    fields = {
        "Subject": text(message.subject),
        "From": text(message.sender),
        "To": text(
            ", ".join(f"{each.name} {each.email_address}".strip() for each in message.recipients)
        ),
        "Date": str(message.sent_date or ""),
    }
    page = message.html_body
    attached = ((text(each.file_name), each.file_bytes) for each in message.attachments)
    return _Mail(
        fields, message.sent_date, [_body(page or text(message.body), bool(page))], attached
    )


def _bodies(part: EmailMessage) -> list[EmailMessage]:
    """What a mail program shows, in order. A picture in the text cuts it into several parts."""
    kind = part.get_content_type()
    if part.is_attachment() or kind == "message/rfc822":
        return []
    if not part.is_multipart():
        is_text = kind in ("text/plain", "text/html") and not part.get_filename()
        return [part] if is_text or kind.startswith("image/") else []
    found = [_bodies(cast(EmailMessage, each)) for each in part.iter_parts()]
    if kind == "multipart/alternative":  # The last is the richest.
        return next(filter(None, reversed(found)), [])
    return [each for parts in found for each in parts]


def _body(text: str, is_page: bool) -> Document:
    # The mark outranks any encoding that the page names for itself.
    return html.read(text.encode("utf-8-sig")) if is_page else plain.read(text.encode("utf-8"))


def _attachments(message: EmailMessage) -> Iterable[tuple[str, bytes | None]]:
    for part in cast(Iterable[EmailMessage], message.iter_parts()):
        if part.get_content_type() == "message/rfc822":
            yield part.get_filename("message.eml"), part.get_content().as_bytes()
        elif part.is_multipart():
            yield from _attachments(part)
        elif (name := part.get_filename()) and (
            part.is_attachment() or part.get_content_maintype() != "image"
        ):
            yield name, cast(bytes, part.get_payload(decode=True))


def _with_attachments(mail: _Mail) -> Document:
    fields, sent, bodies, attachments = mail
    head = well_formed("\n".join(f"- {name}: {value}" for name, value in fields.items() if value))
    parts, warnings = list[Part]([Block(head)]), list[Notice]()
    for body in bodies:
        parts += body.parts
        warnings += body.warnings
    nested = _depth.set(_depth.get() + 1)
    try:
        for name, data in attachments:
            try:
                if reasons_to_ignore(file_name_of(name)) or (
                    well_formed(name) in surroundings.get().ignored_attachments
                ):
                    raise UnreadableFileError(notice("name_ignored"))
                reader_for(name)
                if data is None or _depth.get() > _MOST_NESTED:
                    raise UnreadableFileError(notice("file_nested_message"))
                attached = as_read(name, data)
            except Exception as error:  # noqa: BLE001 - A bad attachment costs only itself.
                cause = (
                    error.notice
                    if isinstance(error, UnreadableFileError)
                    else notice("part_damaged")
                )
                warnings.append(notice("attachment_unread", well_formed(name), cause))
            else:
                parts += [Heading(well_formed(name), 1), *map(_one_level_down, attached.parts)]
                warnings += (notice("in_attachment", name, each) for each in attached.warnings)
    finally:
        _depth.reset(nested)
    date = sent.replace(tzinfo=sent.tzinfo or UTC).isoformat() if sent else ""
    title = well_formed(fields["Subject"])
    return Document(parts, title, warnings, date=date, dated_by="mail header" if date else "")


def _one_level_down(part: Part) -> Part:
    return replace(part, level=part.level + 1) if isinstance(part, Heading) else part
