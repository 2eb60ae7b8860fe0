"""Overwrite the blocks that the engine has freed. It leaves their old content in place.

Payloads and keyword vectors lie in block stores. Each store is a folder of equal pages, with a
bitmask that has one bit for each block, set while the block is in use.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

_BITMASK = "bitmask.dat"
_PIECE_BYTES = 1 << 16


def wipe_free_blocks(shard: Path) -> Iterator[tuple[int, int]]:
    """Yields the pages done and the pages in all. The shard must be flushed before each step."""
    pages = [
        page for mask in shard.rglob(_BITMASK) for page in sorted(mask.parent.glob("page_*.dat"))
    ]
    for done, page in enumerate(pages, start=1):
        _wipe(page)
        yield done, len(pages)


def _wipe(page: Path) -> None:
    with page.open("r+b") as file:
        for start, end in _free_ranges(page):
            for offset in range(start, end, _PIECE_BYTES):
                file.seek(offset)
                piece = file.read(min(_PIECE_BYTES, end - offset))
                # Writing where it is blank already would fill a sparse file.
                if piece != bytes(len(piece)):
                    file.seek(offset)
                    file.write(bytes(len(piece.rstrip(b"\0"))))
        file.flush()
        os.fsync(file.fileno())


def _free_ranges(page: Path) -> Iterator[tuple[int, int]]:
    config = json.loads(page.with_name("config.json").read_bytes())
    block_bytes = config["block_size_bytes"]
    blocks = config["page_size_bytes"] // block_bytes
    with page.with_name(_BITMASK).open("rb") as file:
        file.seek(int(page.stem.removeprefix("page_")) * blocks // 8)
        mask = file.read(blocks // 8)
    if len(mask) * 8 != blocks:
        raise ValueError(f"{page.name} is not covered by its bitmask, so it was left as it is")
    in_use = f"{int.from_bytes(mask, 'little'):0{blocks}b}"[::-1]
    for run in re.finditer("0+", in_use):
        yield run.start() * block_bytes, run.end() * block_bytes
