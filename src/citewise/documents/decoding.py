"""Decode text files in whichever encoding they were saved."""

import re
from contextlib import suppress
from pathlib import Path

import chardet
from w3lib.encoding import resolve_encoding

from citewise.core.errors import UnreadableFileError, UsageError
from citewise.core.messages import notice

# Left to choose among all that it knows, the detector takes short Western text for Baltic.
_LIKELY = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)
_LINE_END = re.compile("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text, with every line ending as a line feed. `declared` is a header's charset."""
    try:
        # To a browser or a mailer, "gb2312" and "iso-8859-1" name larger sets than to Python.
        text = data.decode(resolve_encoding(declared or "") or _likeliest(data) or "binary")
    except (UnicodeError, LookupError):
        if declared:
            return decode(data)
        raise _not_text() from None
    if "\0" in text:
        raise _not_text()
    return _LINE_END.sub("\n", text).replace("\ufeff", "")


def decode_name(name: bytes) -> str:
    """A file's name is too short for the detector to tell Chinese from Korean."""
    for encoding in ("utf-8", "gbk"):
        with suppress(UnicodeError):
            return name.decode(encoding)
    return name.decode("cp1252", errors="backslashreplace")


def _likeliest(data: bytes) -> str | None:
    """A lone £ fits Western and Cyrillic equally well, and a tie goes to Western."""
    found = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) or 1, include_encodings=_LIKELY
    )
    return max(found, key=lambda each: (each["confidence"], each["encoding"] == "Windows-1252"))[
        "encoding"
    ]


def read_text(file: Path) -> str:
    """A file that the user named, such as one of questions."""
    try:
        return decode(file.read_bytes())
    except OSError as error:
        raise UsageError(notice("cannot_open", file, error.strerror)) from error
    except UnreadableFileError as error:
        raise UsageError(f"Cannot read {file}: {error}.") from error


def _not_text() -> UnreadableFileError:
    return UnreadableFileError(notice("file_not_text").then(notice("save_as", "UTF-8")))
