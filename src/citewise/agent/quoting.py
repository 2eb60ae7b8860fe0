"""Choose the few sentences that answer."""

from dataclasses import dataclass

from pydantic import BaseModel

from citewise.agent.evidence import Evidence, grade_of
from citewise.documents.chunking import labelled
from citewise.library.grading import Scorer, in_context
from citewise.library.records import StoredPassage
from citewise.text.excerpts import Excerpt, likely_excerpts
from citewise.text.tables import top_of_table

_MAX_PASSAGES = 2
_MAX_EXCERPTS = 3
_MAX_BYTES = 560  # About 90 words in either language; more is a passage, not an answer.
# In grades: how far behind the best a passage or an excerpt may be, and still be quoted.
_PASSAGE_MARGIN = 1.5
_EXCERPT_MARGIN = 2.0
_SENTENCE_WEIGHT = 0.4


class Quote(BaseModel):
    passage: StoredPassage
    text: str


@dataclass(frozen=True)
class _Candidate:
    evidence: Evidence
    excerpt: Excerpt

    @property
    def quote(self) -> Quote:
        passage = self.evidence.passage
        return Quote(passage=passage, text=passage.text[slice(*self.excerpt.span)])

    def as_read(self, question: str) -> str:
        passage, lead = self.evidence.passage, self.evidence.lead
        if lead:
            return f"{lead.text}\n{labelled(passage.named_label, self.excerpt.focus)}"
        return in_context(question, passage, self.excerpt.focus)

    def repeats(self, other: "_Candidate") -> bool:
        (start, end), (other_start, other_end) = self.excerpt.span, other.excerpt.span
        same_passage = self.evidence.passage.id == other.evidence.passage.id
        overlaps = same_passage and start < other_end and other_start < end
        return overlaps or self.quote.text == other.quote.text


def choose_quotes(question: str, evidence: list[Evidence], score: Scorer) -> list[Quote]:
    """`evidence` is graded, best first."""
    best = evidence[0]
    # Two chains of reasoning side by side would read as one.
    rivals = [] if best.lead else [item for item in evidence[1:_MAX_PASSAGES] if not item.lead]
    close = [item for item in rivals if grade_of(item) >= grade_of(best) - _PASSAGE_MARGIN]
    candidates = [
        _Candidate(item, part)
        for item in (best, *close)
        for part in likely_excerpts(question, item.passage.text)
    ]
    logits = score(question, [candidate.as_read(question) for candidate in candidates])
    # A sentence is only as good as the passage around it.
    merits = [
        _SENTENCE_WEIGHT * logit + grade_of(candidate.evidence) / 2
        for logit, candidate in zip(logits, candidates, strict=True)
    ]
    opening = [Quote(passage=best.lead.passage, text=best.lead.sentence)] if best.lead else []
    room = _MAX_BYTES - sum(map(_size, opening))
    kept: list[_Candidate] = []
    for merit, candidate in sorted(zip(merits, candidates, strict=True), key=lambda pair: -pair[0]):
        fits = not kept or (_size(candidate.quote) <= room and len(kept) < _MAX_EXCERPTS)
        if (
            fits
            and merit >= max(merits) - _EXCERPT_MARGIN
            and not any(map(candidate.repeats, kept))
        ):
            kept.append(candidate)
            room -= _size(candidate.quote)
    return opening + [candidate.quote for candidate in _in_reading_order(kept)] if kept else []


def _size(quote: Quote) -> int:
    return len((top_of_table(quote.passage.text) + quote.text).encode("utf-8"))


def _in_reading_order(chosen: list[_Candidate]) -> list[_Candidate]:
    """The best passage first, and the sentences of one passage in their own order."""
    passages = [candidate.evidence.passage.id for candidate in chosen]
    return sorted(chosen, key=lambda c: (passages.index(c.evidence.passage.id), c.excerpt.span))
