"""Recognise a folder that was moved or renamed, so that its documents are not held twice."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Protocol, TypeVar


class Stored(Protocol):
    root: str
    source: str
    revision: str


Known = TypeVar("Known", bound=Stored)


def left_behind(documents: Iterable[Known], read: Mapping[str, str]) -> list[Known]:
    """`read` has the revision of each file just ingested, by its source.

    A folder has moved if it is gone, and at least half of its documents were among those files.
    Documents that were not stay: they may be all that is left of a drive that is away.
    """
    by_root: dict[str, list[Known]] = defaultdict(list)
    for document in documents:
        by_root[document.root].append(document)
    revisions, moved = set(read.values()), list[Known]()
    for root, held in by_root.items():
        twins = sum(document.revision in revisions for document in held)
        # These two never raise, whatever a label for uploads holds.
        if 2 * twins >= len(held) and os.path.isabs(root) and not os.path.exists(root):  # noqa: PTH110, PTH117
            moved += (each for each in held if each.revision in revisions or each.source in read)
    return moved
