"""Second hops: a passage that answers only together with the one that leads to it."""

from collections.abc import Iterator

from citewise.core.items import GRID_LINES
from citewise.core.passage import StoredPassage
from citewise.language.names import mentions, names_in
from citewise.language.sentences import sentence_spans
from citewise.language.terms import unmatched_words
from citewise.search.evidence import Evidence, Lead, Query, unranked
from citewise.search.excerpts import excerpts
from citewise.search.hybrid import Hit
from citewise.search.question_words import QuestionWords, is_subject_of, subject_of
from citewise.search.tuning import TUNING


def open_queries(asked: QuestionWords, evidence: list[Evidence]) -> list[Query]:
    """For what the best evidence leaves open. A first hop often scores high."""
    best = evidence[0]
    if best.lead or best.wording or best.passage.kind != "document":
        return []
    if asked.is_foreign(best.passage):
        return []
    lacking = asked.lacking(best.passage) & asked.not_in(best.whole.text)
    is_open = (
        len(lacking) >= TUNING.fewest_left_open
        and asked.share_of(lacking) >= TUNING.least_left_open
    )
    return list(_hop_queries(asked, evidence)) if is_open else []


def _hop_queries(asked: QuestionWords, evidence: list[Evidence]) -> Iterator[Query]:
    """For each of the best passages: what it leaves open, with all the names that it brings up."""
    if asked.question.is_how_to:
        return  # Its answer is one section. A manual's cross-references would lead away from it.
    for passage in _followed(evidence):
        if 0 < len(lacking := asked.lacking(passage)) < len(asked.words):
            names = _names(asked, passage)[: TUNING.most_names]
            words = [word for word in asked.words if word in lacking]
            yield Query(text=" ".join([*names, *words]), after=passage)


def hops_among(asked: QuestionWords, first: StoredPassage, hits: list[Hit]) -> list[Evidence]:
    """The hits that are most firmly tied to the first passage, and add to what it answers."""
    found = [
        (hit, Lead(passage=first, sentence=sentence, firmness=firmness))
        for hit in hits
        if (second := hit.passage).id != first.id
        and asked.lacking(first, second) != asked.lacking(first)
        for firmness, sentence in _link(asked, first, second)
    ]
    found.sort(key=lambda pair: -pair[1].firmness)
    return [unranked(hit, lead=lead) for hit, lead in found[: TUNING.hops_per_query]]


def _link(
    asked: QuestionWords, first: StoredPassage, second: StoredPassage
) -> list[tuple[int, str]]:
    """How firmly the two are tied, and by which sentence of the first; empty if they are not."""
    parts = [first.text[slice(*each.span)] for each in excerpts(first.content)]
    parts.sort(key=lambda part: len(unmatched_words(asked.text, part)))
    apart = first.document != second.document
    if (subject := is_subject_of(first.text, second)) and subject not in (
        first.title,
        *first.headings,
    ):
        return [(3, part) for part in parts if mentions(part, subject)][:1]
    if apart and asked.names_the_title(second) and subject_of(first) != subject_of(second):
        return [(2 if asked.names_the_title(first) else 0, part) for part in parts[:1]]
    if apart and is_subject_of(second.text, first):
        return [(1, part) for part in parts[:1]]
    # Without titles, a passage is about the name that it opens with.
    opening = (
        name for name in _names(asked, first) if mentions(second.text[: len(name) + 4], name)
    )
    return [(0, part) for name in opening if apart for part in parts if mentions(part, name)][:1]


def _followed(evidence: list[Evidence]) -> list[StoredPassage]:
    direct = (item.passage for item in evidence if item.lead is None and item.grade is not None)
    return list(direct)[: TUNING.passages_to_follow]


def _names(asked: QuestionWords, passage: StoredPassage) -> list[str]:
    """The passage's names that the question lacks. Those in the most relevant sentence lead."""
    # In a table, capitals mark the start of a cell more often than a name.
    rows = {item.start for item in passage.content.of_kind(*GRID_LINES)}
    spans = sentence_spans(passage.text, passage.items)
    prose = (passage.text[start:end] for start, end in spans if start not in rows)
    closest = sorted(prose, key=lambda each: len(unmatched_words(asked.text, each)))
    names = dict.fromkeys(name for sentence in closest for name in names_in(sentence))
    return [name for name in names if not mentions(asked.text, name)]
