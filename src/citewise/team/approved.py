"""Answers that an owner has approved: as they are stored, and as one caller may have them."""

import base64
import hashlib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from citewise.core.access import Groups
from citewise.core.answer import Sources
from citewise.core.messages import phrase
from citewise.core.passage import Entry, StoredPassage
from citewise.documents import markup
from citewise.language.language import language_of
from citewise.language.sizes import cut_to_tokens
from citewise.language.terms import content_words, unmatched_words
from citewise.models.embedder import Embedder, scale_of
from citewise.search.places import as_runs
from citewise.search.scope import Scope
from citewise.search.tuning import TUNING
from citewise.store.records import CachedRecords, Record
from citewise.store.rights import places_of
from citewise.store.store import Store

Vector = NDArray[np.float32]

_UNSPOKEN = str.maketrans(dict.fromkeys('?!,;:"“”、。', " ") | dict.fromkeys("'‘’", ""))


class Section(BaseModel):
    """Where an answer stands in a document. Its text is not copied, so it goes when that does."""

    document: str
    root: str
    source: str
    revision: str
    heading: str  # In full. Empty for the whole document.
    digest: str  # Of all the text under that heading, without its white space.
    start: int  # The part of that text which is shown.
    end: int


class ApprovedAnswer(Record):
    id: str
    questions: list[str]
    text: str = ""
    section: Section | None = None
    groups: Groups = []  # If any are named, only they may have it.
    approved: str
    embedder: str = ""  # The fingerprint of the one that made the vectors.
    vectors: list[str] = []  # For each question, little-endian float16 in base64.

    @property
    def key(self) -> str:
        return self.id

    @cached_property
    def wordings(self) -> list[str]:
        return list(map(wording_of, self.questions))


class Match(NamedTuple):
    answer: ApprovedAnswer
    question: str  # The one of its questions that matched.
    passages: list[StoredPassage]


def approved_in(store: Store) -> CachedRecords[ApprovedAnswer]:
    return CachedRecords(store.collection, "approved", ApprovedAnswer)


def follow_sources(store: Store) -> None:
    """After a write: note each source's new revision, or its new place if it was renamed."""
    records = approved_in(store)
    sections = [(answer, answer.section) for answer in records.all() if answer.section]
    if not sections:
        return
    found, changed = store.catalogue.get(section.document for _, section in sections), []
    is_any_gone = any(section.document not in found for _, section in sections)
    twins, audiences = (
        store.catalogue.by_revision() if is_any_gone else {},
        store.rights.audiences(),
    )
    for answer, section in sections:
        closed = audiences.of(places_of(section)[0])
        as_closed = (
            twin
            for twin in twins.get(section.revision, ())
            if all(audiences.keeps_to(places_of(twin)[0], groups) for groups in closed)
        )
        entry = found.get(section.document) or next(as_closed, None)
        if entry and (entry.id, entry.revision) != (section.document, section.revision):
            place = entry.model_dump(include={"root", "source", "revision"}) | {
                "document": entry.id
            }
            changed.append(answer.model_copy(update={"section": section.model_copy(update=place)}))
    if changed:
        records.save(*changed)


def wording_of(question: str) -> str:
    """Case, spacing and the marks of a sentence make no difference. Those of C++ or 1.5 do."""
    plain = unicodedata.normalize("NFKC", question).casefold().translate(_UNSPOKEN)
    return ("" if language_of(question) == "zh" else " ").join(plain.rstrip(". ").split())


def under(heading: str, passages: Sequence[StoredPassage]) -> list[StoredPassage]:
    return [p for p in passages if not heading or f"{p.heading} > ".startswith(f"{heading} > ")]


def digest_and_offsets(passages: Sequence[StoredPassage]) -> tuple[str, list[int]]:
    """Neither depends on how the text was cut into passages."""
    texts = ["".join(passage.text.split()) for passage in passages]
    digest = hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()
    return digest, [0, *accumulate(map(len, texts))]


def vectors_for(questions: list[str], shown: StoredPassage, embedder: Embedder) -> list[str]:
    """Each question is blended with the answer, whose words a colleague may be nearer to."""
    text = cut_to_tokens(shown.labelled_text, embedder.max_passage_tokens // 2)
    answer, share = _unit(embedder.embed_documents([text])[0]), TUNING.approved_text
    blends = ((1 - share) * _unit(embedder.embed_query(q)) + share * answer for q in questions)
    return [base64.b64encode(each.astype("<f2").tobytes()).decode() for each in blends]


class ApprovedAnswers:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.all = approved_in(scope.store).all() if scope.exists else []

    def exact(self, question: str) -> Match | None:
        wording = wording_of(question)
        found = ((a, a.wordings.index(wording)) for a in self.all if wording in a.wordings)
        return next(self._usable(found), None)

    def similar(self, text: str, most: int) -> list[Match]:
        """A near miss is often closer than a rewording, so none of these is known to answer."""
        if not self.all:
            return []
        embedder = self._scope.store.collection.embedder
        asked, scale = _unit(embedder.embed_query(text)), scale_of(embedder)
        words, ranked = content_words(text), []
        for answer in self.all:
            closeness = [scale(float(asked @ each)) for each in _vectors(answer, embedder)]
            best = closeness.index(max(closeness))
            shared = 1 - len(unmatched_words(text, answer.questions[best])) / (len(words) or 1)
            ranked.append((closeness[best] + TUNING.approved_words * shared, answer, best))
        ranked.sort(key=lambda each: -each[0])
        near = ((answer, at) for merit, answer, at in ranked if merit >= TUNING.least_approved)
        return list(islice(self._usable(near), most))

    def is_withheld(self, question: str) -> bool:
        """Whether it is the wording of one that this caller cannot have."""
        wording = wording_of(question)
        return any(wording in each.wordings for each in self.all) and not self.exact(question)

    def passages_of(self, answer: ApprovedAnswer, question: str) -> list[StoredPassage]:
        """Empty if the caller may not read it, or if its source has changed."""
        caller, section = self._scope.store.rights.caller, answer.section
        if answer.groups and not caller.is_among(answer.groups):
            return []
        if section is None:
            return [_written(answer, question)] if self._scope.sources == Sources() else []
        if not (entry := self._source_of(section)) or entry.error:
            return []
        passages = under(section.heading, self._scope.passages_of(entry.version))
        digest, offsets = digest_and_offsets(passages)
        spans = zip(passages, offsets, offsets[1:], strict=False)
        shown = [p for p, start, end in spans if start < section.end and section.start < end]
        return as_runs(shown) if digest == section.digest else []

    def _usable(self, found: Iterator[tuple[ApprovedAnswer, int]]) -> Iterator[Match]:
        for answer, at in found:
            if passages := self.passages_of(answer, answer.questions[at]):
                yield Match(answer, answer.questions[at], passages)

    def _source_of(self, section: Section) -> Entry | None:
        entry = self._scope.entry(section.document)
        return (
            entry if self._scope.sources == Sources() or entry in self._scope.documents() else None
        )


def _written(answer: ApprovedAnswer, question: str) -> StoredPassage:
    content, revision = markup.typed(answer.text), hashlib.sha256(answer.text.encode()).hexdigest()
    return StoredPassage(
        kind="approved",
        document=answer.id,
        version=f"{answer.id} {revision}",
        position=0,
        source=phrase("approved_answer", language_of(question)),
        revision=revision,
        title=question,
        headings=[question],
        label=question,
        text=content.text,
        items=content.items,
        date=answer.approved,
    )


def _vectors(answer: ApprovedAnswer, embedder: Embedder) -> Iterator[Vector]:
    if answer.embedder == embedder.fingerprint:
        return map(_unpacked, answer.vectors)
    return (_embedded_afresh(embedder, question) for question in answer.questions)


@lru_cache(maxsize=10_000)
def _embedded_afresh(embedder: Embedder, question: str) -> Vector:
    return _unit(embedder.embed_query(question))


@lru_cache(maxsize=10_000)
def _unpacked(stored: str) -> Vector:
    return np.frombuffer(base64.b64decode(stored), "<f2").astype(np.float32)


def _unit(numbers: Sequence[float]) -> Vector:
    vector = np.array(numbers, np.float32)
    return vector / np.float32(np.linalg.norm(vector) or 1)
