"""Which documents an ingest removes when their files are gone.

A drive that is not mounted looks like a folder whose files were deleted. So when most of a folder
has vanished at once, its documents stay until the user says otherwise.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Protocol, TypeVar

from citewise.core.messages import Notice, notice
from citewise.core.report import IngestReport
from citewise.sources.contents import as_text
from citewise.sources.file_paths import place_of, place_of_file
from citewise.sources.folders import IGNORED_LINK, OUTWARD_LINK, Listing
from citewise.sources.ignoring import OWN_IGNORE

MAY_BE_UNMOUNTED = "folder_empty"  # The warning's code.

_BEHIND_A_LINK = notice("behind_a_link")
# Fewer than this are more likely a tidied subfolder than a drive that is mounted inside the folder.
_FEWEST_ON_A_DRIVE = 5


class Stored(Protocol):
    root: str
    source: str
    revision: str


Known = TypeVar("Known", bound=Stored)


def to_remove(
    listings: Sequence[Listing],
    documents: Sequence[Known],
    gone: Sequence[Known],
    read: Mapping[str, str],
    force: bool,
) -> tuple[list[Known], IngestReport]:
    """The documents to remove, and a report of those and of any that are kept.

    `gone` are the ones that the listings lack. `read` has the revision of each file just
    ingested, by its source.
    """
    report = IngestReport()
    revisions, ignored = set(read.values()), _passed_over(listings, OWN_IGNORE, IGNORED_LINK)
    # A renamed file is not lost, and neither is one that the user has said to leave out.
    lost = {
        place_of(each)
        for each in gone
        if each.revision and each.revision not in revisions and not _is_under(each, ignored)
    }
    if lost:  # An import can leave a second entry for a file that is there.
        lost -= {place_of_file(file) for listing in listings for file in listing.files}
    kept: set[PurePosixPath] = set()
    for listing in listings if lost and not force else ():
        for folder, missing, held in _emptied_folders(listing, documents, lost - kept):
            kept |= missing
            report.note_warnings(folder, [_kept_warning(len(missing), held)])
    leaving = {(d.root, d.source): d for d in gone if place_of(d) not in kept}
    leaving |= {(d.root, d.source): d for d in _left_behind(documents, read)}
    links = _passed_over(listings, OUTWARD_LINK)
    for document in leaving.values():
        if _is_under(document, links):
            report.note_warnings(document.source, [_BEHIND_A_LINK])
    report.removed = sum(bool(document.revision) for document in leaving.values())
    report.kept = len(kept)
    return list(leaving.values()), report


def _emptied_folders(
    listing: Listing, documents: Sequence[Stored], lost: set[PurePosixPath]
) -> Iterator[tuple[str, set[PurePosixPath], int]]:
    """Each folder's path, its documents that vanished, and how many it had."""
    top = place_of_file(listing.path)
    held = {place_of(each) for each in documents if each.revision}
    held = {place for place in held if place.is_relative_to(top)}
    if 2 * len(held & lost) > len(held):
        yield as_text(listing.path), held & lost, len(held)
        return
    for folder in listing.empty_folders:
        inside = {place for place in lost if place.is_relative_to(place_of_file(folder))}
        if len(inside) >= _FEWEST_ON_A_DRIVE:
            yield as_text(folder), inside, len(inside)


def _kept_warning(missing: int, held: int) -> Notice:
    return notice(MAY_BE_UNMOUNTED, f"{missing:,}", f"{held:,}").then(notice("ingest_removes"))


def _passed_over(listings: Sequence[Listing], *reasons: str) -> set[PurePosixPath]:
    found = (each.passed_over.items() for each in listings)
    return {place_of_file(path) for items in found for path, why in items if why in reasons}


def _is_under(document: Stored, places: set[PurePosixPath]) -> bool:
    place = place_of(document)
    return not places.isdisjoint([place, *place.parents])


def _left_behind(documents: Iterable[Known], read: Mapping[str, str]) -> list[Known]:
    """The documents of a folder that was moved or renamed, which would be held twice.

    A folder has moved if it is gone, and at least half of its documents were among the files read.
    Documents that were not stay: they may be all that is left of a drive that is away.
    """
    by_root: dict[str, list[Known]] = defaultdict(list)
    for document in documents:
        by_root[document.root].append(document)
    revisions, moved = set(read.values()), list[Known]()
    for root, held in by_root.items():
        twins = sum(document.revision in revisions for document in held)
        if 2 * twins >= len(held) and _has_gone(root):
            moved += (each for each in held if each.revision in revisions or each.source in read)
    return moved


def may_have_moved(documents: Sequence[Known], gone: Sequence[Known]) -> list[Known]:
    """Those that the listings lack, and those whose whole folder has gone."""
    absent = set(filter(_has_gone, {document.root for document in documents}))
    return list({id(d): d for d in (*gone, *(d for d in documents if d.root in absent))}.values())


def _has_gone(root: str) -> bool:
    # These two never raise, whatever a label for uploads holds.
    return os.path.isabs(root) and not os.path.exists(root)  # noqa: PTH110, PTH117
