"""Choose the few sentences that answer."""

from dataclasses import dataclass

from pydantic import BaseModel

from citewise.agent.evidence import Evidence, grade_of
from citewise.documents.chunking import labelled
from citewise.library.grading import Scorer, in_context
from citewise.library.records import StoredPassage
from citewise.text.excerpts import Excerpt, likely_excerpts

_MAX_PASSAGES = 3
_MAX_EXCERPTS = 2
# In logits: how far behind the best a passage or an excerpt may be, and still be quoted.
_PASSAGE_MARGIN = 2.0
_EXCERPT_MARGIN = 1.0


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
    merits = [(own + grade_of(c.evidence)) / 2 for own, c in zip(logits, candidates, strict=True)]
    kept: list[_Candidate] = []
    for merit, candidate in sorted(zip(merits, candidates, strict=True), key=lambda pair: -pair[0]):
        if merit >= max(merits) - _EXCERPT_MARGIN and not any(map(candidate.repeats, kept)):
            kept.append(candidate)
    quotes = [candidate.quote for candidate in _in_reading_order(kept[:_MAX_EXCERPTS])]
    if best.lead and quotes:
        quotes.insert(0, Quote(passage=best.lead.passage, text=best.lead.sentence))
    return quotes


def _in_reading_order(chosen: list[_Candidate]) -> list[_Candidate]:
    """The best passage first, and the sentences of one passage in their own order."""
    passages = [candidate.evidence.passage.id for candidate in chosen]
    return sorted(chosen, key=lambda c: (passages.index(c.evidence.passage.id), c.excerpt.span))
