"""Which slides of a .ppt are hidden. The converter ignores that. The records are [MS-PPT]'s."""

import io
import struct
from collections.abc import Iterator

import olefile

_HEADER_BYTES = 8
_SLIDE_LIST, _SLIDE_ENTRY, _SLIDE_SHOW_INFO = 0x0FF0, 0x03F3, 0x03F9
_IS_HIDDEN = 0x04


def hidden_slides(data: bytes) -> set[int]:
    """Their numbers, from 1."""
    ole = olefile.OleFileIO(io.BytesIO(data))
    stream = ole.openstream("PowerPoint Document").read()
    [last_edit] = struct.unpack_from("<I", ole.openstream("Current User").read(), 16)
    offsets = _offsets_by_id(stream, last_edit)
    [document] = struct.unpack_from("<I", stream, last_edit + 24)
    entries = (
        entry
        for slides in _children(stream, offsets[document], _SLIDE_LIST)
        for entry in _children(stream, slides, _SLIDE_ENTRY)
    )
    ids = (struct.unpack_from("<I", stream, entry + _HEADER_BYTES)[0] for entry in entries)
    return {
        number
        for number, slide in enumerate(ids, start=1)
        for info in _children(stream, offsets[slide], _SLIDE_SHOW_INFO)
        if stream[info + _HEADER_BYTES + 10] & _IS_HIDDEN
    }


def _offsets_by_id(stream: bytes, edit: int) -> dict[int, int]:
    """Each save adds a directory of what it changed, and the latest counts."""
    offsets: dict[int, int] = {}
    while edit:
        earlier, directory = struct.unpack_from("<II", stream, edit + 16)
        at, end = directory + _HEADER_BYTES, _end_of(stream, directory)
        while at < end:
            [run] = struct.unpack_from("<I", stream, at)
            count, first = divmod(run, 1 << 20)
            for id_, offset in enumerate(struct.unpack_from(f"<{count}I", stream, at + 4), first):
                offsets.setdefault(id_, offset)
            at += 4 + 4 * count
        edit = earlier if earlier < edit else 0
    return offsets


def _children(stream: bytes, container: int, kind: int) -> Iterator[int]:
    """Of instance 0 only: the other lists of slides are the masters' and the notes'."""
    at, end = container + _HEADER_BYTES, _end_of(stream, container)
    while at < end:
        version_and_instance, found = struct.unpack_from("<HH", stream, at)
        if found == kind and not version_and_instance >> 4:
            yield at
        at = _end_of(stream, at)


def _end_of(stream: bytes, record: int) -> int:
    return record + _HEADER_BYTES + int(struct.unpack_from("<I", stream, record + 4)[0])
