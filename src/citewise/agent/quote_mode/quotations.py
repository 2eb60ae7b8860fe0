"""Choose the few sentences that answer."""

from dataclasses import dataclass

from citewise.agent.evidence.citations import Quote
from citewise.agent.evidence.evidence import Evidence, grade_of
from citewise.documents.chunking import labelled
from citewise.library.ranking.grading import Scorer, in_context
from citewise.text.excerpts import Excerpt, likely_excerpts
from citewise.text.tables import is_table_row
from citewise.text.terms import unmatched_words

_MAX_PASSAGES = 2
_MAX_EXCERPTS = 3
_MAX_BYTES = 580  # About 90 words in either language; more is a passage, not an answer.
# In grades: how far behind the best a passage or an excerpt may be, and still be quoted.
_PASSAGE_MARGIN = 1.5
_EXCERPT_MARGIN = 2.6
_ROW_MARGIN = 0.3  # Another row is another fact, where another sentence is often context.
_SENTENCE_WEIGHT = 0.4
_WORDING_WEIGHT = 1.5
_PASSAGE_WEIGHT = 0.8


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

    def wording(self, question: str) -> float:
        """The share of the question's words that it adds to its label."""
        left = unmatched_words(question, self.evidence.passage.named_label)
        return (
            1 - len(unmatched_words(" ".join(left), self.excerpt.focus)) / len(left) if left else 0
        )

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
    close = [item for item in close if not _lacks_a_name(question, item, best)]
    if best.lead:  # The answer may lie on either side of the link.
        close = [Evidence(passage=best.lead.passage, grade=grade_of(best))]
    candidates = [
        _Candidate(item, part)
        for item in (best, *close)
        for part in likely_excerpts(question, item.passage.text)
    ]
    logits = score(question, [candidate.as_read(question) for candidate in candidates])
    # A sentence is only as good as the passage around it.
    merits = [
        _SENTENCE_WEIGHT * logit
        + _WORDING_WEIGHT * candidate.wording(question)
        + grade_of(candidate.evidence) * _PASSAGE_WEIGHT
        for logit, candidate in zip(logits, candidates, strict=True)
    ]
    ranked = sorted(zip(merits, candidates, strict=True), key=lambda pair: -pair[0])
    kept = _needed(best, [candidate for _, candidate in ranked])
    for merit, candidate in ranked:
        fits = len(kept) < _MAX_EXCERPTS and sum(map(_size, [*kept, candidate])) <= _MAX_BYTES
        margin = _ROW_MARGIN if is_table_row(candidate.quote.text) else _EXCERPT_MARGIN
        if fits and merit >= max(merits) - margin and not any(map(candidate.repeats, kept)):
            kept.append(candidate)
    return [candidate.quote for candidate in _in_reading_order(kept)]


def _lacks_a_name(question: str, rival: Evidence, best: Evidence) -> bool:
    """The question names the best passage's document or section in a word that the rival lacks."""
    elsewhere = set(unmatched_words(question, rival.passage.searchable_text))
    return bool(elsewhere - set(unmatched_words(question, best.passage.named_label)))


def _needed(best: Evidence, ranked: list[_Candidate]) -> list[_Candidate]:
    """The best excerpt; or for a hop, the link and the best of the second passage."""
    if best.lead is None:
        return ranked[:1]
    link = [c for c in ranked if not c.evidence.lead and c.quote.text == best.lead.sentence]
    return link[:1] + [candidate for candidate in ranked if candidate.evidence.lead][:1]


def _size(candidate: _Candidate) -> int:
    return len(candidate.excerpt.focus.encode("utf-8"))


def _in_reading_order(chosen: list[_Candidate]) -> list[_Candidate]:
    """The best passage first, and the sentences of one passage in their own order."""
    passages = [candidate.evidence.passage.id for candidate in chosen]
    return sorted(chosen, key=lambda c: (passages.index(c.evidence.passage.id), c.excerpt.span))
