"""Decode text files in whichever encoding they were saved."""

import codecs
import re
from pathlib import Path

import chardet

from citewise.errors import UnreadableFileError, UsageError

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Left to choose among all that it knows, the detector takes short Western text for Baltic.
_LIKELY = (
    *("utf-8", "utf-16-le", "utf-16-be", "cp1252", "cp1251"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)
_LINE_END = re.compile("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]")


def decode(data: bytes) -> str:
    """The file's text, with every line ending as a line feed."""
    try:
        text = data.decode(_encoding_of(data))
    except (UnicodeError, LookupError):
        raise _not_text() from None
    if "\0" in text:
        raise _not_text()
    return _LINE_END.sub("\n", text).replace("\ufeff", "")


def read_text(file: Path) -> str:
    """A file that the user named, such as one of questions."""
    try:
        return decode(file.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot open {file}: {error.strerror}. Check the path.") from error
    except UnreadableFileError as error:
        raise UsageError(f"Cannot read {file}: {error}.") from error


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" not in data and _is_utf8(data):
        return "utf-8"
    detected = chardet.detect(data, max_bytes=len(data), include_encodings=_LIKELY)["encoding"]
    if detected is None:
        raise _not_text()
    return detected


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode("utf-8")
    except UnicodeError:
        return False
    return True


def _not_text() -> UnreadableFileError:
    return UnreadableFileError("it is not text in any known encoding; save it as UTF-8")
