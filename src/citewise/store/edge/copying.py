"""Erase deleted text by copying a shard's live points to a new shard, which takes its place.

The engine only marks a point as deleted. Its text stays in the log and in the segment's pages.
"""

import shutil
from pathlib import Path

import qdrant_edge as edge

# A shard has this file until something is deleted from it, so a kill cannot cancel an erasure.
NOTHING_DELETED = "nothing-deleted"

_CONFIG = "edge_config.json"
_COPY, _REPLACED = ".copying", ".replaced"
_UNFINISHED = (_COPY, _REPLACED, ".creating", ".deleting")
_POINTS_PER_STEP = 500  # A question waits for one step at most.


class Copy:
    """Nothing may be written to the source from the first step to the last."""

    def __init__(self, source: edge.EdgeShard, folder: Path) -> None:
        self._source, self._folder = source, folder
        self._staging = folder.with_suffix(_COPY)
        shutil.rmtree(self._staging, ignore_errors=True)
        self._staging.mkdir()
        shutil.copyfile(folder / _CONFIG, self._staging / _CONFIG)
        self.shard = edge.EdgeShard.load(str(self._staging))
        for field, index in source.info().payload_schema.items():
            self.shard.update(edge.UpdateOperation.create_field_index(field, index.data_type))
        self._next: edge.PointId | None = None
        self.done, self.total = 0, source.count(edge.CountRequest())

    def step(self) -> bool:
        """Returns whether every point has now been copied."""
        request = edge.ScrollRequest(self._next, _POINTS_PER_STEP, None, True, with_vector=True)
        records, self._next = self._source.scroll(request)
        points = [edge.Point(each.id, each.vector or {}, each.payload) for each in records]
        self.shard.update(edge.UpdateOperation.upsert_points(points))
        self.done += len(points)
        return self._next is None

    def take_over(self) -> None:
        """The source is closed and deleted. After a kill, `recover` finds one of the two whole."""
        if self.shard.count(edge.CountRequest()) != self.total:
            raise ValueError("a copy of it came out incomplete, so it was left as it is")
        self.shard.flush()
        self.shard.close()
        self._source.close()
        (self._staging / NOTHING_DELETED).touch()
        replaced = self._folder.rename(self._folder.with_suffix(_REPLACED))
        self._staging.rename(self._folder)
        shutil.rmtree(replaced)


def recover(index: Path) -> None:
    """Undo a swap that stopped halfway, and delete what a kill left of other work."""
    for replaced in index.glob(f"*{_REPLACED}"):
        if not replaced.with_suffix("").exists():
            replaced.rename(replaced.with_suffix(""))
    for folder in index.iterdir():
        if folder.suffix in _UNFINISHED:
            shutil.rmtree(folder, ignore_errors=True)
