"""Notice a damaged segment before the engine opens it: it would drop the segment in silence."""

from pathlib import Path

_NEEDED = ("version.info", "segment.json")
# For each point, the first file has a record of its id, and the second, written later, a version.
_MAPPINGS, _MAPPING_BYTES = "mutable_id_tracker.mappings", 21
_VERSIONS, _VERSION_BYTES = "mutable_id_tracker.versions", 8


def check_segments(shard: Path) -> None:
    for segment in (shard / "segments").iterdir():
        if segment.suffix or not segment.is_dir():  # One that the engine was deleting.
            continue
        mapped = _size(segment / _MAPPINGS) // _MAPPING_BYTES
        if mapped < _size(segment / _VERSIONS) // _VERSION_BYTES:
            raise ValueError(_damaged(shard, segment / _MAPPINGS, "cut short"))
        # A segment that never held a point may be one whose making was interrupted.
        if any(map(_size, segment.glob("*id_tracker.*"))):
            for file in (segment / name for name in _NEEDED):
                if not _size(file):
                    raise ValueError(_damaged(shard, file, "missing or empty"))


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _damaged(shard: Path, file: Path, how: str) -> str:
    return f"it is damaged, and was left as it is ({file.relative_to(shard.parent)} is {how})"
