"""What a .doc marks on its characters. The converter ignores it, so 35 changed to 42 reads 3542.

Each unseen character is swapped for one that the file does not use, which is taken out after the
conversion. The offsets are those of Microsoft's specification, [MS-DOC].
"""

import io
import struct
from collections.abc import Iterator

import olefile

_UNSEEN = (0x0800, 0x0837, 0x083C, 0x2A53)  # Deleted, struck out, hidden, and struck out twice.
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # With 0, the operand gives its own.
_PAGE = 512


def with_stand_ins(data: bytes, plain_text: str) -> tuple[bytes, str]:
    """The file, and the character that stands for all that is unseen."""
    stand_in = next(code for code in range(0xFF, 0xA0, -1) if chr(code) not in plain_text)
    file = io.BytesIO(data)
    ole = olefile.OleFileIO(file, write_mode=True)
    main = bytearray(ole.openstream("WordDocument").read())
    table = ole.openstream("1Table" if main[0x0B] & 2 else "0Table").read()
    pieces = list(_pieces(main, table))
    for start, end in _unseen_runs(main, table):
        for first, last, width in pieces:
            for at in range(max(start, first), min(end, last), width):
                # Control characters mark paragraphs, cells and fields, and must stay.
                if int.from_bytes(main[at : at + width], "little") >= ord(" "):
                    main[at : at + width] = stand_in.to_bytes(width, "little")
    ole.write_stream("WordDocument", bytes(main))
    return file.getvalue(), chr(stand_in)


def _part(main: bytearray, table: bytes, at: int) -> bytes:
    start, size = struct.unpack_from("<II", main, at)
    return table[start : start + size]


def _pieces(main: bytearray, table: bytes) -> Iterator[tuple[int, int, int]]:
    """Where each piece of the text lies, and the bytes that a character takes in it."""
    listing = _part(main, table, 0x01A2)
    while listing[0] == 1:
        listing = listing[3 + int.from_bytes(listing[1:3], "little") :]
    count = (len(listing) - 9) // 12
    edges = struct.unpack_from(f"<{count + 1}I", listing, 5)
    for index in range(count):
        [place] = struct.unpack_from("<I", listing, 11 + 4 * count + 8 * index)
        start, width = ((place & 0x3FFFFFFF) // 2, 1) if place & 0x40000000 else (place, 2)
        yield start, start + width * (edges[index + 1] - edges[index]), width


def _unseen_runs(main: bytearray, table: bytes) -> Iterator[tuple[int, int]]:
    listing = _part(main, table, 0x00FA)
    count = (len(listing) - 4) // 8
    for number in struct.unpack_from(f"<{count}I", listing, 4 * count + 4):
        page = bytes(main[(number & 0x3FFFFF) * _PAGE :][:_PAGE])
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for index in range(page[-1]):
            at = 2 * page[4 * len(edges) + index]
            marks = dict(_marks(page[at + 1 : at + 1 + page[at]])) if at else {}
            if any(marks.get(code, 0) & 1 for code in _UNSEEN):
                yield edges[index], edges[index + 1]


def _marks(packed: bytes) -> Iterator[tuple[int, int]]:
    while len(packed) > 2:
        code = int.from_bytes(packed[:2], "little")
        yield code, packed[2]
        packed = packed[2 + (_OPERAND_SIZES[code >> 13] or packed[2] + 1) :]
