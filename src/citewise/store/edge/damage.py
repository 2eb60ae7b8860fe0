"""Notice a damaged segment before the engine opens it: it would drop the segment in silence."""

from pathlib import Path

# Releases up to 0.3 had the engine rewrite segments in this folder, and a kill could leave it.
WORKSHOP = "temp_segments"
_STAMP = "version.info"
_NEEDED = (_STAMP, "segment.json")
# For each point, the first file has a record of its id, and the second, written later, a version.
_MAPPINGS, _MAPPING_BYTES = "mutable_id_tracker.mappings", 21
_VERSIONS, _VERSION_BYTES = "mutable_id_tracker.versions", 8


def check_segments(shard: Path) -> None:
    # One with a suffix was being deleted. One that never held a point may be half made.
    segments = [
        each
        for each in (shard / "segments").iterdir()
        if not each.suffix and any(map(_size, each.glob("*id_tracker.*")))
    ]
    stamped = [each for each in segments if _size(each / _STAMP)]
    # A rewritten segment is moved in, then stamped, and only then are its sources deleted.
    if (shard / WORKSHOP).exists() and stamped and len(segments) == len(stamped) + 1:
        segments = stamped
    for segment in segments:
        mapped = _size(segment / _MAPPINGS) // _MAPPING_BYTES
        if mapped < _size(segment / _VERSIONS) // _VERSION_BYTES:
            raise ValueError(_damaged(shard, segment / _MAPPINGS, "cut short"))
        for file in (segment / name for name in _NEEDED):
            if not _size(file):
                raise ValueError(_damaged(shard, file, "missing or empty"))


def slots_in(shard: Path) -> int:
    """How many points its segments have ever held. A deleted point's slot is not used again."""
    return sum(map(_size, shard.glob(f"segments/*/{_VERSIONS}"))) // _VERSION_BYTES


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _damaged(shard: Path, file: Path, how: str) -> str:
    return f"it is damaged, and was left as it is ({file.relative_to(shard.parent)} is {how})"
