"""A restriction goes along with a document or a folder that is moved or renamed.

To an ingest, a move is one file that has gone and another that is new. The restriction is put on
the new place before any of its text is stored, and stays until an owner lifts it.
"""

import heapq
import posixpath
import re
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from citewise.core.messages import Notice, notice
from citewise.core.passage import Entry
from citewise.core.report import FileProblem
from citewise.store.records import Record, Records
from citewise.store.rights import Restriction, places_of, with_folders
from citewise.store.store import Store

_WORD = re.compile(r"[a-z\d]+|[^\W_]")  # Chinese is taken a character at a time.
_SAMPLE = 64
_SAME_TEXT = 0.6  # The share of a document's phrases that an edited copy still has.
# In seconds. The very same file is known again for long, but a similar one may share a template.
_SIMILAR_WITHIN, _IDENTICAL_WITHIN = 3600, 90 * 86400


class Departure(Record):
    """Enough to know a restricted document again, and none of its words."""

    revision: str
    name: int = 0  # A file that was only overwritten has neither a name nor phrases here.
    phrases: list[int] = []
    audiences: list[list[str]]
    at: float

    @property
    def key(self) -> str:
        return self.revision

    @property
    def parent(self) -> str:
        return _hour_of(self.at) if self.name else ""

    @property
    def has_expired(self) -> bool:
        return time.time() > self.at + (_IDENTICAL_WITHIN if self.name else _SIMILAR_WITHIN)


class Moves:
    """For one ingest or removal, on the whole of a collection."""

    def __init__(self, store: Store) -> None:
        self._store, self._audiences = store, store.rights.audiences()
        self._departures = Records(store.collection, "departure", Departure)

    def expect(self, gone: Sequence[Entry], arriving: Sequence[str]) -> list[FileProblem]:
        """Call it before the new files, whose paths are `arriving`, are stored."""
        if not (restricted := [each for each in gone if self._audiences_of(each)]):
            return []
        # A drive that stays away is missed by every ingest, and has left only once.
        known = {each.key for each in self._all() if each.name}
        self._note(each for each in restricted if each.revision not in known)
        return self._follow_folders(restricted, gone, arriving)

    def note_removal(self, entries: Sequence[Entry]) -> None:
        """The file may turn up again elsewhere, unless it has done so already."""
        if restricted := [each for each in entries if self._audiences_of(each)]:
            leaving = {each.id for each in entries}
            staying = {r for r, twins in self._twins.items() if {t.id for t in twins} - leaving}
            settled = {each.revision for each in restricted} & staying
            self._departures.delete(each for each in self._all() if each.revision in settled)
            self._note(each for each in restricted if each.revision not in settled)

    def admit(self, old: Entry, revision: str, text: Callable[[], str]) -> list[Notice]:
        """Restrict the place of `old` if its new content comes from a restricted one."""
        if not self._audiences or revision == old.revision:
            return []
        own = self._audiences_of(old)
        if own and old.revision and not self._departures.get(old.revision):
            # It may have been renamed, and a new file given its name.
            self._departures.save(Departure(revision=old.revision, audiences=own, at=time.time()))
        twins = [self._audiences_of(each) for each in self._twins.get(revision, ())]
        if not all(twins):  # Everyone can read that content already.
            return []
        # A copy in a folder with a restriction of its own was meant for that folder's readers.
        found = [] if own else twins
        if (same := self._departures.get(revision)) and not same.has_expired:
            found.append(same.audiences)
        found = found or [each.audiences for each in self._similar(old, text)]
        carried = self._carry(places_of(old)[0], (groups for each in found for groups in each))
        self._departures.delete([same] if same and not twins else [])  # It is back.
        self._twins.setdefault(revision, []).extend([old] if same else [])
        return carried

    def _similar(self, old: Entry, text: Callable[[], str]) -> list[Departure]:
        if not self._recent:
            return []
        now, before = _phrases(text()), _phrases(self._text_of(old))

        def is_in(departure: Departure, phrases: set[int]) -> bool:
            shared = phrases.intersection(departure.phrases)
            return len(shared) >= _SAME_TEXT * len(departure.phrases) > 0

        name = None if old.version else _name_of(old)
        return [d for d in self._recent if d.name == name or (is_in(d, now) > is_in(d, before))]

    def _follow_folders(
        self, restricted: list[Entry], gone: Sequence[Entry], arriving: Sequence[str]
    ) -> list[FileProblem]:
        """A folder has moved if it has gone, and a new one has half of its files' names."""
        entries, leaving = self._store.catalogue.entries(), {each.id for each in gone}
        existing = {place for entry in entries for place in places_of(entry)}
        staying = {place for e in entries if e.id not in leaving for place in places_of(e)}
        by_ending, inside = defaultdict(list), defaultdict(list)
        for path, *folders in map(with_folders, arriving):
            for folder in (each for each in folders if each not in existing):
                by_ending[path.removeprefix(folder)].append(folder)
        for path, *folders in map(places_of, restricted):
            for folder in (each for each in folders if each not in staying):
                inside[folder].append(path.removeprefix(folder))
        warnings: list[FileProblem] = []
        for folder, endings in sorted(inside.items()):
            if not (own := self._audiences.of(folder)):
                continue
            votes = Counter(new for ending in endings for new in by_ending[ending])
            likely = [new for new, count in votes.items() if 2 * count >= len(endings)]
            namesakes = [f for f in likely if posixpath.basename(f) == posixpath.basename(folder)]
            for new in namesakes or likely:
                carried = self._carry(new, own)
                warnings += (FileProblem.of(new, each) for each in carried)
        return warnings

    def _carry(self, path: str, audiences: Iterable[list[str]]) -> list[Notice]:
        carried = []
        for groups in audiences:
            if not self._audiences.keeps_to(path, groups):
                carried.append(Restriction(path=path, groups=groups, is_carried=True))
                self._store.rights.restrictions.save(carried[-1])
                self._audiences.add(carried[-1])
        return [notice("restriction_carried")] if carried else []

    def _note(self, entries: Iterable[Entry]) -> None:
        noted: dict[str, Departure] = {}
        for entry in (each for each in entries if each.revision):
            new = Departure(
                revision=entry.revision,
                name=_name_of(entry),
                phrases=heapq.nsmallest(_SAMPLE, _phrases(self._text_of(entry))),
                audiences=[],
                at=time.time(),
            )
            noted.setdefault(new.key, new).audiences += self._audiences_of(entry)
        self._departures.save(*noted.values())
        vars(self).pop("_recent", None)

    def _all(self) -> list[Departure]:
        known = self._departures.all()
        self._departures.delete(each for each in known if each.has_expired)
        return [each for each in known if not each.has_expired]

    def _audiences_of(self, entry: Entry) -> list[list[str]]:
        return self._audiences.of(places_of(entry)[0])

    def _text_of(self, entry: Entry) -> str:
        passages = self._store.passages.of_version(entry.version) if entry.version else []
        return "\n".join(passage.content.body.text for passage in passages)

    @cached_property
    def _recent(self) -> list[Departure]:
        since = time.time() - _SIMILAR_WITHIN
        hours = map(_hour_of, (since, time.time()))
        return [each for hour in hours for each in self._departures.all(hour) if each.at > since]

    @cached_property
    def _twins(self) -> dict[str, list[Entry]]:
        return self._store.catalogue.by_revision()


def _hour_of(moment: float) -> str:
    return str(moment // _SIMILAR_WITHIN)


def _name_of(entry: Entry) -> int:
    return zlib.crc32(posixpath.basename(places_of(entry)[0]).encode(errors="replace"))


def _phrases(text: str) -> set[int]:
    """Each run of three words, as a number."""
    words = _WORD.findall(text.casefold())
    runs = zip(words, words[1:], words[2:], strict=False)
    return {zlib.crc32(" ".join(run).encode(errors="replace")) for run in runs}
