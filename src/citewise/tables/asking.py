"""Choose the table that a question is about, and answer from it or say why not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.language.language import Language, language_of
from citewise.language.sentences import sentences
from citewise.language.terms import content_words, unmatched_words
from citewise.search.look_alikes import is_out_of_sight
from citewise.search.scope import Scope
from citewise.tables.answers import TableAnswer, answer_to
from citewise.tables.conditions import take_comparisons, take_periods
from citewise.tables.linking import take_whole_names
from citewise.tables.loading import Sheet, of_the_same_shape, sheets_among, sheets_of, typed
from citewise.tables.marking import Marked, tokens
from citewise.tables.periods import by_month
from citewise.tables.planner import Plan, plan
from citewise.tables.query import TableError, TableQuery, UnknownWordsError
from citewise.tables.question import needs_aggregation
from citewise.tables.table import Note, Table
from citewise.tables.vocabulary import words
from citewise.tables.wording import declined

_MOST_TABLES_TRIED = 5
_LONGEST_QUESTION = 300
_ONLY_UNCLEAR = ("which year", "which day", "two meanings")


@dataclass(frozen=True)
class Declined:
    reason: str
    sheets: tuple[Sheet, ...]
    error: TableError


class _Attempt(NamedTuple):
    plan: Plan
    notes: list[Note]
    table: Table
    sheets: tuple[Sheet, ...]


def ask_tables(
    scope: Scope, turns: Sequence[str], hits: Sequence[StoredPassage]
) -> TableAnswer | Declined | None:
    """`turns` is the question, after any that it follows up. None if it is not for a table."""
    question, asked = turns[-1], " ".join(turns)
    if max(map(len, turns)) > _LONGEST_QUESTION:
        return None
    attempts: list[_Attempt] = []
    doubts: list[tuple[int, TableError, tuple[Sheet, ...]]] = []
    candidates = _candidates(scope, asked, hits)
    for sheets, notes in candidates:
        try:
            found = _planned(
                scope, turns, sheets, [other for other, _ in candidates if other != sheets]
            )
            attempts.append(found._replace(notes=notes))
        except TableError as error:
            doubts.append((_relevance(asked, sheets), error, sheets))
    attempts.sort(key=_merit, reverse=True)
    # A table that has more of the question's words, and only needs to know which year or column.
    least = _relevance(asked, attempts[0].sheets) if attempts and doubts else 0
    if any(count > least and error.problem in _ONLY_UNCLEAR for count, error, _ in doubts):
        attempts = []
    if attempts and (attempts[0].plan.links or (len(candidates) == 1 and scope.is_one_document)):
        try:
            return _answer(attempts, asked, language_of(question))
        except TableError as error:
            return _declined(error, attempts[0].sheets, question)
    is_unclear = any(error.problem in ("no column", *_ONLY_UNCLEAR) for _, error, _ in doubts)
    if doubts and (needs_aggregation(asked) or is_unclear):
        relevance, problem, sheets = max(doubts, key=lambda doubt: doubt[0])
        return _declined(problem, sheets, question) if relevance or scope.is_one_document else None
    return None


def _merit(attempt: _Attempt) -> tuple[bool, float]:
    """One table that accounts for it all beats two that are joined, and then more words count."""
    return not attempt.table.looked_up, attempt.plan.links


def _planned(
    scope: Scope, turns: Sequence[str], sheets: tuple[Sheet, ...], others: list[tuple[Sheet, ...]]
) -> _Attempt:
    table, title = typed(sheets), " ".join(dict.fromkeys(sheet.title for sheet in sheets))
    try:
        return _Attempt(plan(turns, table, title), [], table, sheets)
    except TableError as error:
        with suppress(TableError):
            if (turned := by_month(table)) and (found := plan(turns, turned, title)).query.column:
                return _Attempt(found, [], turned, sheets)
        if not isinstance(error, UnknownWordsError):
            raise
        with suppress(TableError):
            if asking := _without_its_story(turns[-1], table):
                return _Attempt(plan([*turns[:-1], asking], table, title), [], table, sheets)
        own = (s for s in sheets_of(scope, sheets[0].part.version) if s.names != sheets[0].names)
        for other in dict.fromkeys(
            [*others, *((sheet,) for sheet in own if not sheet.part.is_hidden)]
        ):
            if sheets[0].is_spreadsheet and (both := _joined(sheets, other)):
                with suppress(TableError):
                    found = plan(turns, both, f"{title} {other[0].title}")
                    return _Attempt(found, [], both, sheets)
        raise


def _without_its_story(message: str, table: Table) -> str:
    """The one sentence that asks, if the others say nothing that the table could test."""
    parts = sentences(message)
    asking = [each for each in parts if each.endswith(("?", "？"))]
    story = Marked(" ".join(each for each in parts if each not in asking))
    says_nothing = not (
        take_whole_names(story, table) or take_periods(story) or take_comparisons(story)
    )
    return asking[0] if len(asking) == 1 < len(parts) and says_nothing else ""


@lru_cache(maxsize=8)
def _joined(sheets: tuple[Sheet, ...], other: tuple[Sheet, ...]) -> Table | None:
    return (
        typed(sheets).joined_to(typed(other))
        if set(sheets[0].names) & set(other[0].names)
        else None
    )


def _answer(attempts: list[_Attempt], asked: str, language: Language) -> TableAnswer | None:
    best, table = attempts[0].plan, attempts[0].table
    tied = [each for each in attempts if _merit(each) == _merit(attempts[0])]
    is_look_up = best.query.is_look_up
    if len(tied) > 1:
        raise TableError("which table", _names([s for each in tied for s in each.sheets]))
    if table.doubt_unless_all and not (is_look_up or _asks_for_all(asked, attempts[0].sheets)):
        raise table.doubt_unless_all.afresh()
    notes = attempts[0].notes + _elsewhere(attempts)
    found = answer_to(table, best.query, language, notes)
    if best.is_sum_implied and found.result.matched == 1 and not best.query.group_by:
        row = TableQuery(where=best.query.where, any_of=best.query.any_of, show=best.query.column)
        found = answer_to(table, row, language, notes)
    # In a report, a single row is better chosen by its meaning, among the prose.
    is_in_a_report = not attempts[0].sheets[0].is_spreadsheet
    if is_in_a_report and (is_look_up or best.is_sum_implied) and found.result.matched < 2:
        return None
    return replace(found, is_odd=_is_odd(best, found))


def _elsewhere(attempts: list[_Attempt]) -> list[Note]:
    """Workbooks that differ in a column are not added up, and may have the same person's rows."""
    best, *others = attempts
    alike = (each for each in others if each.plan.query.where == best.plan.query.where != [])
    sheets = [sheet for each in alike for sheet in each.sheets if sheet.is_spreadsheet]
    return [("elsewhere", _names(sheets))] if sheets else []


def _is_odd(plan: Plan, found: TableAnswer) -> bool:
    """Some results suggest that the question was misread."""
    query, matched = plan.query, found.result.matched
    if query.position and not matched:  # The asker took it that there is such a row.
        return True
    # "How many sizes does the Heron have?" may want the things in one cell.
    counts_a_columns_things = query.operation in ("count", "distinct") and plan.names_what_it_counts
    return counts_a_columns_things and matched == 1 and not query.group_by


def _candidates(
    scope: Scope, question: str, hits: Sequence[StoredPassage]
) -> list[tuple[tuple[Sheet, ...], list[Note]]]:
    """Each group of sheets with the same columns, and what was left out of it."""
    found: list[tuple[tuple[Sheet, ...], list[Note]]] = []
    tried: set[Sheet] = set()
    for sheet in sheets_among(scope, hits):
        if sheet not in tried and len(found) < _MOST_TABLES_TRIED:
            alike = of_the_same_shape(scope, sheet)
            tried.update([sheet, *alike])
            hidden = [each for each in alike if is_out_of_sight(each.part, question)]
            notes: list[Note] = [("hidden", ", ".join(s.name for s in hidden))] if hidden else []
            if shown := [each for each in alike if each not in hidden]:
                found.append((_named_among(question, shown), notes))
    return found


def _named_among(question: str, sheets: list[Sheet]) -> tuple[Sheet, ...]:
    """Those whose names have the most of its words: all of them, if it names none."""
    asked = set(tokens(question))
    shared = [len(asked.intersection(tokens(sheet.title))) for sheet in sheets]
    most = max(shared)
    return tuple(sheet for sheet, count in zip(sheets, shared, strict=True) if count == most)


def _relevance(question: str, sheets: tuple[Sheet, ...]) -> int:
    names = " ".join([sheets[0].title, *sheets[0].names])
    said = words("sum").sub(" ", question.lower())  # A column "Total" is not what "total" names.
    count = len(content_words(said)) - len(unmatched_words(said, names))
    try:
        return count + len(take_whole_names(Marked(said), typed(sheets)))
    except TableError:
        return count + 1


def _asks_for_all(question: str, sheets: tuple[Sheet, ...]) -> bool:
    """By saying so, or by naming each of them."""
    titles = [set(tokens(sheet.title)) for sheet in sheets]
    own = (title - set.intersection(*titles) for title in titles)
    is_each_named = all(not name.isdisjoint(tokens(question)) for name in own)
    return is_each_named or words("all").search(question.lower()) is not None


def _names(sheets: Sequence[Sheet]) -> str:
    names = (" · ".join(filter(None, [s.part.source, *s.part.headings[-1:]])) for s in sheets)
    return ", ".join(dict.fromkeys(names))


def _declined(error: TableError, sheets: tuple[Sheet, ...], question: str) -> Declined:
    reason = declined(error, sheets[0].part.source, sheets[0].names, language_of(question))
    return Declined(reason, sheets, error)
