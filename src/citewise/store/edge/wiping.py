"""Overwrite the blocks that a write frees. The engine leaves their old content in place.

Payloads and keyword vectors lie in block stores. Each store is a folder of equal pages, with a
bitmask that has one bit for each block, set while the block is in use. A block must be wiped
before the next write, which could take it over and cover only its beginning.
"""

import json
import os
import re
from pathlib import Path

Masks = dict[Path, int]


def blocks_in_use(shard: Path) -> Masks:
    files = shard.rglob("bitmask.dat")
    return {file: int.from_bytes(file.read_bytes(), "little") for file in files}


def wipe_freed_blocks(shard: Path, before: Masks, unflushed: Masks) -> None:
    """Those that were in use before or during a write, and are free now that it is flushed."""
    for file, now in blocks_in_use(shard).items():
        if freed := (before.get(file, 0) | unflushed.get(file, 0)) & ~now:
            _wipe(file.parent, freed)


def _wipe(store: Path, freed: int) -> None:
    config = json.loads((store / "config.json").read_bytes())
    size = config["block_size_bytes"]
    per_page = config["page_size_bytes"] // size
    for page in range(freed.bit_length() // per_page + 1):
        if own := (freed >> page * per_page) & ((1 << per_page) - 1):
            with (store / f"page_{page}.dat").open("r+b") as file:
                for run in re.finditer("1+", f"{own:b}"[::-1]):
                    file.seek(run.start() * size)
                    file.write(bytes(len(run[0]) * size))
                file.flush()
                os.fsync(file.fileno())
