"""Office files and e-books are ZIP archives, which may unpack to far more than their size."""

import io
import zipfile
from typing import Any

from lxml import etree

from citewise.core.errors import UnreadableFileError

MAX_UNZIPPED_BYTES = 1_000_000_000

_OLD_OFFICE = bytes.fromhex("d0cf11e0")


def open_archive(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_OLD_OFFICE):
        raise UnreadableFileError(
            "it needs a password, or is an old Office file under a new name; "
            "open it and save a copy without a password"
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise UnreadableFileError(
            "it is damaged or has the wrong extension; save it again"
        ) from None
    if unzipped_size(archive) > MAX_UNZIPPED_BYTES:
        raise UnreadableFileError(f"it unpacks to over {MAX_UNZIPPED_BYTES // 10**9} GB; split it")
    return archive


def unzipped_size(archive: zipfile.ZipFile) -> int:
    """As declared, which is also where zipfile stops reading."""
    return sum(member.file_size for member in archive.infolist())


def xml_in(data: bytes) -> Any:
    """Its root element. Entities are not resolved, so it can name no file and cannot swell."""
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))


def with_members(archive: zipfile.ZipFile, replaced: dict[str, bytes]) -> io.BytesIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as output:
        for name in dict.fromkeys(archive.namelist()):
            output.writestr(name, replaced[name] if name in replaced else archive.read(name))
    return copy
