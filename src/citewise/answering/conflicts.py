"""What else the library says: a later reply or notice, and a document that disagrees."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations, takewhile

from citewise.answering.checking.statement import statement_of
from citewise.answering.citations import Quote, table_header
from citewise.core.answer import Citation
from citewise.core.messages import phrase
from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.labels import labels_in, opening_label, spellings
from citewise.language.names import mentions, names_in
from citewise.language.quantities import Quantity, same_amount
from citewise.language.terms import content_words
from citewise.search.evidence import Evidence, grade_of
from citewise.search.excerpts import excerpts
from citewise.search.question_words import QuestionWords
from citewise.search.scope import Scope
from citewise.search.sections import can_join, joined
from citewise.search.tuning import TUNING

_REPLY_PREFIX = re.compile(r"^(?:(?:[a-z]{2,3}|回复|答复|转发) ?[:：] ?)+", re.I)
_MOST = 2


def with_conflicting_sources(
    scope: Scope, asked: QuestionWords, quotes: list[Quote], evidence: list[Evidence]
) -> list[Quote]:
    if not quotes or evidence[0].lead or quotes[0].passage.kind != "document":
        return quotes
    replies = _later_replies(scope, quotes[0])
    later = replies if replies and is_on("later_reply") else _amendments(scope, quotes[0])
    later = later if replies or (later and is_on("amendment")) else []
    for quote in later:
        quote.introduction = phrase(
            "later", asked.language, with_date(quote.passage.source, quote.passage.date)
        )
    # The later word has its own place, at the end.
    kept = quotes[:1] + [
        q for q in quotes[1:] if not any(q.passage.document == o.passage.document for o in later)
    ]
    shown = "\n".join(quote.text for quote in (*kept, *later))
    rivals = [each for each in _rivals(asked, quotes[0], evidence) if each.text not in shown]
    is_disputed = rivals and not later and is_on("disagreeing_source")
    return [*kept, *(rivals[:_MOST] if is_disputed else []), *later]


def with_date(source: str, date: str | None) -> str:
    return f"{source} ({date[:10]})" if date else source


def _later_replies(scope: Scope, quote: Quote) -> list[Quote]:
    """In the same thread of mail: those that give another figure or date, or else the last."""
    mail = quote.passage
    if "T" not in mail.date:
        return []
    subject, sent = _REPLY_PREFIX.sub("", mail.title), datetime.fromisoformat(mail.date)
    thread = {
        (datetime.fromisoformat(each.date), each.version)
        for each in (mail, *scope.by_keywords(subject))
        if "T" in each.date and _REPLY_PREFIX.sub("", each.title) == subject
    }
    own = (_own_words(scope.passages_of(version)) for at, version in sorted(thread) if at >= sent)
    replies = [each for each in own if each and not _overlap(each, quote)]
    replies = [each for each in replies if _REPLY_PREFIX.match(each.passage.title)]
    figures = _figures(quote.highlight or quote.text)
    changing = [each for each in replies if _lacks(_figures(each.text), figures)]
    return changing[-_MOST:] or replies[-1:]


def _overlap(one: Quote, other: Quote) -> bool:
    return one.text in other.text or (other.highlight or other.text) in one.text


def _own_words(passages: list[StoredPassage]) -> Quote | None:
    """A mail's opening, between its header and what it quotes."""
    whole = joined([each for each in passages[:3] if can_join(passages[0], each)] or passages[:1])[
        0
    ]
    paragraphs = whole.text.split("\n\n")[1:]
    own = takewhile(lambda text: not any(x.startswith(">") for x in text.split("\n")), paragraphs)
    text = "\n\n".join(own)
    return Quote(passage=whole, text=text) if text else None


def _amendments(scope: Scope, quote: Quote) -> list[Quote]:
    """From a short document that names this one, and this rule by its number or its figure."""
    rule = quote.passage
    labels = (opening_label(text) for text in (quote.text, *rule.headings[-1:]))
    label, figures = next(filter(None, labels), None), _figures(quote.highlight or quote.text)
    if not content_words(rule.title) or not (label or figures):
        return []
    query = " ".join([rule.title, spellings(label) if label else "", *(f.text for f in figures)])
    found = []
    for other in scope.by_keywords(query, [rule.version])[: TUNING.leading]:
        is_earlier = other.date and rule.date and other.date[:10] < rule.date[:10]
        if (
            is_earlier
            or other.title == rule.title
            or not mentions(other.searchable_text, rule.title)
        ):
            continue
        theirs = _figures(other.text)
        cites_it = label and any(each.number == label.number for each, _ in labels_in(other.text))
        replaces_it = len(_lacks(figures, theirs)) < len(figures) and _differing(theirs, figures)
        entry = scope.entry(other.document) if cites_it or replaces_it else None
        if entry and entry.passages <= TUNING.longest_notice:
            found.append(Quote.whole(other))
    return sorted(found, key=lambda each: each.passage.date)[-_MOST:]


def _rivals(asked: QuestionWords, quote: Quote, evidence: list[Evidence]) -> Iterator[Quote]:
    """Another document's figure for the same thing, unless the question rules it out."""
    ours, seen = quote.highlight or quote.text, {_origin(quote.passage)}
    named_words = set(content_words(" ".join(names_in(asked.text)))) | asked.identifiers
    for item in evidence:
        other, behind = item.passage, grade_of(evidence[0]) - grade_of(item)
        lacking = asked.lacking(other) - asked.lacking(quote.passage)
        is_far_behind = behind > TUNING.disagreeing_margin and grade_of(item) < 0
        if _origin(other) in seen or item.lead or is_far_behind:
            continue
        is_ruled_out = lacking & named_words or asked.look_alikes.is_superseded(other)
        if is_ruled_out or item.grade is None or asked.look_alikes.is_about_another(other):
            continue
        parts = [other.text[slice(*excerpt.span)] for excerpt in excerpts(other.content)]
        alike = [part for part in parts if not lacking and disagree(part, ours)]
        # If worded otherwise, it must be the only such figure, beside a name that is asked about.
        reworded = [
            p for p in parts if _is_one_against_one(p, ours) and named_words - asked.not_in(p)
        ]
        if found := sorted(alike, key=lambda part: -_likeness(part, ours)) or reworded:
            seen.add(_origin(other))
            yield Quote(passage=other, text=found[0])


def in_conflict(citations: list[Citation]) -> list[tuple[Citation, str]]:
    """Those that give different figures for one thing, each with its own figures."""
    found: dict[int, tuple[Citation, str]] = {}
    for one, other in combinations(citations, 2):
        texts = one.highlight or one.quote, other.highlight or other.quote
        shares_a_name = bool(set(statement_of(texts[0]).names) & set(statement_of(texts[1]).names))
        differ = disagree(*texts) or (shares_a_name and _is_one_against_one(*texts))
        first, second = (statement_of(text).quantities for text in texts)
        own = [
            ", ".join(f.text for f in each)
            for each in (_lacks(first, second), _lacks(second, first))
        ]
        if differ and all(own) and (one.document, one.header) != (other.document, other.header):
            found |= {one.n: (one, own[0]), other.n: (other, own[1])}
    return list(found.values())


def disagree(one: str, other: str) -> bool:
    first, second = statement_of(one).quantities, statement_of(other).quantities
    is_alike = _likeness(one, other) >= TUNING.same_wording
    return is_alike and bool(_lacks(first, second) and _lacks(second, first))


def _is_one_against_one(one: str, other: str) -> bool:
    first, second = (
        [f for f in _figures(text) if f.unit and not f.is_year] for text in (one, other)
    )
    return len(first) == len(second) == 1 and bool(_differing(first, second))


def _figures(text: str) -> list[Quantity]:
    return [figure for figure in statement_of(text).quantities if not figure.incidental]


def _lacks(ours: Sequence[Quantity], theirs: Sequence[Quantity]) -> list[Quantity]:
    return [figure for figure in ours if not any(same_amount(figure, each) for each in theirs)]


def _differing(ours: Sequence[Quantity], theirs: Sequence[Quantity]) -> list[Quantity]:
    kinds = {figure.unit[0] for figure in theirs if figure.unit}
    return [figure for figure in _lacks(ours, theirs) if figure.unit and figure.unit[0] in kinds]


def _origin(passage: StoredPassage) -> tuple[str, str]:
    return passage.document, table_header(passage)


def _likeness(one: str, other: str) -> float:
    first, second = set(statement_of(one).words), set(statement_of(other).words)
    return len(first & second) / max(1, len(first | second))
