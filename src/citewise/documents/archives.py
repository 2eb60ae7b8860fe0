"""Office files and e-books are ZIP archives, which may unpack to far more than their size."""

import io
import zipfile
from typing import Any

from lxml import etree

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice

MAX_UNZIPPED_BYTES = 1_000_000_000

_OLD_OFFICE = bytes.fromhex("d0cf11e0")


def open_archive(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_OLD_OFFICE):
        raise UnreadableFileError(notice("file_password_or_old").then(notice("open_and_save")))
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise UnreadableFileError(
            notice("file_wrong_extension").then(notice("save_again"))
        ) from None
    if unzipped_size(archive) > MAX_UNZIPPED_BYTES:
        raise UnreadableFileError(
            notice("file_unpacks_too_large", MAX_UNZIPPED_BYTES // 10**9).then(notice("split_it"))
        )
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
