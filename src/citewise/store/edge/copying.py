"""Copy a shard's live points to a new shard, which then takes its place."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import qdrant_edge as edge

from citewise.core.errors import DiskFullError

CONFIG = "edge_config.json"

_COPY, _REPLACED = ".copying", ".replaced"
_UNFINISHED = (_COPY, _REPLACED, ".creating", ".deleting")
_POINTS_PER_STEP = 100  # A question that arrives during a step waits for it.
_SPARE_BYTES = 50_000_000  # For conversations and other programs, which write meanwhile.


def copy_live_points(source: edge.EdgeShard, folder: Path) -> Iterator[tuple[int, int]]:
    """Yields the points copied and the points in all. Nothing may be written meanwhile."""
    _check_room(folder, _bytes_used(folder / "segments"))
    staging = folder.with_suffix(_COPY)
    staging.mkdir()
    config = json.loads((folder / CONFIG).read_bytes()) | {"wal_enabled": False}
    (staging / CONFIG).write_text(json.dumps(config), encoding="utf-8")
    copy = edge.EdgeShard.load(str(staging))
    try:
        for field, index in source.info().payload_schema.items():
            copy.update(edge.UpdateOperation.create_field_index(field, index.data_type))
        total, done, offset = source.count(edge.CountRequest()), 0, None
        while True:
            _check_room(folder, 0)
            request = edge.ScrollRequest(offset, _POINTS_PER_STEP, None, True, with_vector=True)
            records, offset = source.scroll(request)
            points = [edge.Point(each.id, each.vector or {}, each.payload) for each in records]
            copy.update(edge.UpdateOperation.upsert_points(points))
            copy.flush()
            done += len(points)
            yield done, total
            if offset is None:
                break
        if copy.count(edge.CountRequest()) != total:
            raise ValueError("a copy of it came out incomplete, so it was left as it is")
    finally:
        copy.close()


def replace_with_copy(folder: Path) -> None:
    """The shard must be closed. After a kill, `recover` finds one of the two whole."""
    replaced = folder.rename(folder.with_suffix(_REPLACED))
    folder.with_suffix(_COPY).rename(folder)
    shutil.rmtree(replaced)


def recover(index: Path) -> None:
    """Undo a swap that stopped halfway, and delete what a kill left of other work."""
    for replaced in index.glob(f"*{_REPLACED}"):
        if not replaced.with_suffix("").exists():
            replaced.rename(replaced.with_suffix(""))
    for folder in index.iterdir():
        if folder.suffix in _UNFINISHED:
            shutil.rmtree(folder, ignore_errors=True)


def has_room_for_a_copy(folder: Path) -> bool:
    return shutil.disk_usage(folder).free >= _bytes_used(folder / "segments") + _SPARE_BYTES


def _check_room(folder: Path, size: int) -> None:
    """The engine writes through memory maps, so a full disk would kill it without a message."""
    needed, free = size + _SPARE_BYTES, shutil.disk_usage(folder).free
    if free < needed:
        raise DiskFullError(
            f"Removed text is still in the index's files, though no answer uses it. Erasing it "
            f"needs {needed / 1e6:,.0f} MB of free disk, and {free / 1e6:,.0f} MB is free. "
            "Free some space, and the next ingest or a running server finishes it."
        )


def _bytes_used(folder: Path) -> int:
    """Most of the files are sparse. Windows does not say how much of one is in use."""
    files = (each.stat() for each in folder.rglob("*") if each.is_file())
    return sum(
        512 * each.st_blocks if hasattr(each, "st_blocks") else each.st_size for each in files
    )
