"""Find the words that answer, and quote them with what a reader needs around them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from citewise.answering.citations import Quote
from citewise.answering.rows import quoted_rows
from citewise.core.items import Span
from citewise.core.passage import labelled
from citewise.core.rules import is_on
from citewise.language.language import language_of
from citewise.language.question import parsed
from citewise.language.sizes import size_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.evidence import Evidence, grade_of
from citewise.search.excerpts import Excerpt, blocks_of, excerpts, likely_excerpts, widened
from citewise.search.grading import Scorer, in_context
from citewise.search.tuning import TUNING


@dataclass(frozen=True)
class _Part:
    evidence: Evidence
    excerpt: Excerpt

    @property
    def text(self) -> str:
        return self.evidence.passage.text[slice(*self.excerpt.span)]

    def as_read(self, question: str) -> str:
        passage, lead = self.evidence.passage, self.evidence.lead
        if lead:
            return f"{lead.text}\n{labelled(passage.named_label, self.excerpt.focus.as_prose())}"
        return in_context(question, passage, self.excerpt.focus)

    def wording(self, question: str) -> float:
        """The share of the question's words that it adds to its label, or else that it has."""
        left = unmatched_words(question, self.evidence.passage.named_label)
        words = left or content_words(question)
        lacking = unmatched_words(" ".join(words), self.excerpt.focus.text)
        return 1 - len(lacking) / len(words) if words else 0

    @property
    def span(self) -> Span:
        """Within its context window."""
        start = max(0, self.evidence.whole.text.find(self.evidence.passage.text))
        return start + self.excerpt.span[0], start + self.excerpt.span[1]

    @property
    def has_own_steps(self) -> bool:
        whole = self.evidence.whole.content
        own = whole.part(*widened(whole, self.span, 0)).of_kind("list item", "listing")
        return any(item.start >= 0 or item.kind == "listing" for item in own)

    def is_in(self, quotes: list[Quote]) -> bool:
        return any(self.text in quote.text for quote in quotes)

    def quoted(self, question: str, size: int, earlier: list[Quote]) -> Quote:
        passage, whole = self.evidence.passage, self.evidence.whole
        if passage.content.top and whole.text == passage.text:
            return quoted_rows(question, passage, self.text)
        shown = {quote.text[slice(*span)] for quote in earlier for span in blocks_of(quote.content)}
        before = TUNING.before_the_highlight // (2 if self.has_own_steps else 1)
        start, end = widened(whole.content, self.span, size, before, shown)
        if (
            size >= TUNING.first_quote
            and not earlier
            and 0 < size_of(whole.text[end:]) <= TUNING.short_rest
            and is_on("short_rest")
        ):
            end = len(whole.text)
        return Quote(passage=whole, text=whole.text[start:end], highlight=self.text)


def choose_quotes(
    question: str, evidence: list[Evidence], score: Scorer, size: int = TUNING.first_quote
) -> list[Quote]:
    """`evidence` is graded, best first."""
    best = evidence[0]
    if best.lead:
        return _both_ends(question, evidence, score)
    ranked = _ranked(question, [best, *_close_rivals(question, evidence)], score)
    first = ranked[0][1]
    if size == TUNING.first_quote and _needs_it_all(question, first) and is_on("whole_window"):
        whole = first.evidence.whole
        quotes = [Quote(passage=whole, text=whole.text, highlight=first.text)]
    else:
        quotes = [first.quoted(question, size, [])]
    for candidate in _other_sides(question, evidence, quotes):
        if is_on("other_side"):
            quotes.append(candidate.quoted(question, TUNING.later_quote, quotes))
    for merit, candidate in ranked[1:]:
        has_room = sum(size_of(quote.text) for quote in quotes) <= TUNING.room_for_more
        is_close = (
            merit >= ranked[0][0] - TUNING.sentence_margin and len(quotes) < TUNING.most_quotes
        )
        if has_room and is_close and _adds_to(candidate, quotes) and is_on("close_sentence"):
            quotes.append(candidate.quoted(question, TUNING.later_quote, quotes))
    if len(quotes) == 1 and (runner_up := _runner_up(ranked, quotes[0])) and is_on("runner_up"):
        quotes.append(runner_up.quoted(question, TUNING.first_quote, quotes))
    others = (
        m for m, part in ranked if part.text not in first.text and first.text not in part.text
    )
    for quote in quotes:
        quote.is_clear = False
    quotes[0].is_clear = ranked[0][0] - max(others, default=-math.inf) >= TUNING.clear_sentence
    return _run_together(quotes)


def _runner_up(ranked: list[tuple[float, _Part]], first: Quote) -> _Part | None:
    """A long first quotation must not hide another section that is about as likely to be right."""
    least = grade_of(ranked[0][1].evidence) - TUNING.toss_up
    for _, part in ranked:
        is_elsewhere = part.evidence.whole.id != first.passage.id
        if is_elsewhere and grade_of(part.evidence) >= least and _adds_to(part, [first]):
            return part
    return None


def _needs_it_all(question: str, best: _Part) -> bool:
    """A short reply, a comparison, or a how-to with steps around it."""
    item = best.evidence
    is_how_to = parsed(question).is_how_to and not best.has_own_steps
    is_a_reply = (
        item.passage.heading.endswith(("?", "？"))
        and size_of(item.whole.text) <= TUNING.short_reply
    )
    return not item.passage.content.top and (
        is_how_to or is_a_reply or bool(parsed(question).sides)
    )


def _ranked(question: str, items: list[Evidence], score: Scorer) -> list[tuple[float, _Part]]:
    ranked = []
    by_logit, by_wording, by_passage = TUNING.sentence_merit
    for item in items:
        wording = item.wording or question
        parts = [_Part(item, part) for part in likely_excerpts(wording, item.passage.content)]
        literals = parsed(wording).literals
        parts = [part for part in parts if any(each in part.text for each in literals)] or parts
        logits = score(wording, [part.as_read(wording) for part in parts])
        ranked += [
            (
                by_logit * logit
                + by_wording * part.wording(question)
                + by_passage * grade_of(item),
                part,
            )
            for logit, part in zip(logits, parts, strict=True)
        ]
    return sorted(ranked, key=lambda pair: -pair[0])


def _close_rivals(question: str, evidence: list[Evidence]) -> list[Evidence]:
    best = evidence[0]
    # Joined to the question before, a follow-up also finds what answered that one.
    is_joined = best.wording.endswith(question)
    return [
        item
        for item in evidence[1 : TUNING.most_quotes]
        if grade_of(item) >= max(grade_of(best) - TUNING.passage_margin, TUNING.lowest_rival)
        and not item.lead
        and item.wording == best.wording
        and (not is_joined or item.passage.shares_section_with(best.passage))
        and language_of(item.passage.text) in map(language_of, (question, best.passage.text))
    ]


def _adds_to(candidate: _Part, quotes: list[Quote]) -> bool:
    """A table's rows are chosen together, so it is quoted once."""
    passage = candidate.evidence.passage
    same_table = passage.content.top and any(q.passage.id == passage.id for q in quotes)
    return not same_table and not candidate.is_in(quotes)


def _other_sides(question: str, evidence: list[Evidence], quotes: list[Quote]) -> Iterator[_Part]:
    """For each side of a comparison that the quotations have yet to mention, where it is."""
    for side in parsed(question).sides:
        items = [item for item in evidence if not item.passed_over and not item.lead]
        parts = [_Part(item, part) for item in items for part in excerpts(item.passage.content)]
        own_section = [part for part in parts if side.heads(part.evidence.passage.headings)]
        if own_section and not any(side.heads(quote.passage.headings) for quote in quotes):
            yield own_section[0]
        elif not side.is_in(" ".join(f"{q.passage.heading} {q.text}" for q in quotes)):
            yield from [part for part in parts if side.is_in(part.text)][:1]


def _both_ends(question: str, evidence: list[Evidence], score: Scorer) -> list[Quote]:
    """The link, the best words of the second passage, and any better ones on either side."""
    hop = evidence[0]
    assert hop.lead
    start = hop.lead.passage
    window = next(
        (e.context_window for e in evidence if e.context_window and e.passage.id == start.id), None
    )
    first = Evidence(passage=start, context_window=window, grade=grade_of(hop))
    ranked = [part for _, part in _ranked(question, [hop, first], score)]
    link = [part for part in ranked if not part.evidence.lead and part.text == hop.lead.sentence]
    second = [part for part in ranked if part.evidence.lead]
    quotes: list[Quote] = []
    for part in [*link[:1], *second[:1], *ranked[: TUNING.most_quotes]]:
        if len(quotes) < TUNING.most_quotes and _adds_to(part, quotes):
            quotes.append(part.quoted(question, TUNING.each_end_of_a_hop if quotes else 0, quotes))
    return _run_together(quotes)


def _run_together(quotes: list[Quote]) -> list[Quote]:
    """Quotations that lie close together in one window become one."""
    merged: list[Quote] = []
    for quote in quotes:
        text = quote.passage.text
        for index, other in enumerate(merged):
            if other.passage.text == text and not quote.passage.content.top:
                (a, b), (c, d) = sorted(_span_of(each) for each in (quote, other))
                if size_of(text[b:c]) <= TUNING.gap_worth_filling:
                    merged[index] = other.model_copy(update={"text": text[a : max(b, d)]})
                    break
        else:
            merged.append(quote)
    return merged


def _span_of(quote: Quote) -> tuple[int, int]:
    start = quote.passage.text.find(quote.text)
    return start, start + len(quote.text)
