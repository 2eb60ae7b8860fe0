"""Choose the table that a question is about, and answer from it or say why not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewise.core.passage import StoredPassage
from citewise.language.language import language_of
from citewise.language.terms import content_words, unmatched_words
from citewise.search.scope import Scope
from citewise.tables.answers import TableAnswer, answer_to
from citewise.tables.linking import take_whole_names
from citewise.tables.loading import Sheet, of_the_same_shape, sheets_among, typed
from citewise.tables.marking import Marked, tokens
from citewise.tables.measures import is_a
from citewise.tables.planner import Plan, plan
from citewise.tables.query import TableError, TableQuery
from citewise.tables.question import asks_for_reckoning
from citewise.tables.table import Table
from citewise.tables.wording import declined

_MOST_TABLES_TRIED = 5
_LONGEST_QUESTION = 300
_LEAST_OVERLAP = 0.2  # Of their rows, for two sheets to be versions of one.


@dataclass(frozen=True)
class Declined:
    reason: str
    sheets: tuple[Sheet, ...]


def ask_tables(
    scope: Scope, turns: Sequence[str], hits: Sequence[StoredPassage]
) -> TableAnswer | Declined | None:
    """`turns` is the question, after any that it follows up. None if it is not for a table."""
    question = turns[-1]
    if max(map(len, turns)) > _LONGEST_QUESTION:
        return None
    planned: list[tuple[Plan, tuple[Sheet, ...]]] = []
    doubts: list[tuple[int, TableError, tuple[Sheet, ...]]] = []
    for sheets in _candidates(scope, " ".join(turns), hits):
        try:
            planned.append((_planned(turns, sheets), sheets))
        except TableError as error:
            doubts.append((_relevance(" ".join(turns), sheets), error, sheets))
    planned.sort(key=lambda pair: -pair[0].links)
    if planned and planned[0][0].links:
        best, sheets = planned[0]
        tied = [other for each, other in planned if each.links == best.links]
        is_look_up = best.query.operation == "list" and not best.query.order
        try:
            if len(tied) > 1 or (not is_look_up and _overlap(typed(sheets))):
                raise TableError("which table", _names([s for each in tied for s in each]))
            found = answer_to(typed(sheets), best.query, language_of(question))
            if best.is_sum_implied and found.result.matched == 1 and not best.query.group_by:
                row = TableQuery(where=best.query.where)
                found = answer_to(typed(sheets), row, language_of(question))
        except TableError as error:
            return _declined(error, sheets, question)
        # In a report, a single row is better chosen by its meaning, among the prose.
        is_in_a_report = not sheets[0].is_spreadsheet and not best.query.order
        return None if is_in_a_report and found.result.matched < 2 else found
    if doubts and asks_for_reckoning(" ".join(turns)):
        relevance, problem, sheets = max(doubts, key=lambda doubt: doubt[0])
        return _declined(problem, sheets, question) if relevance else None
    return None


def _candidates(
    scope: Scope, question: str, hits: Sequence[StoredPassage]
) -> list[tuple[Sheet, ...]]:
    found: list[tuple[Sheet, ...]] = []
    tried: set[Sheet] = set()
    for sheet in sheets_among(scope, hits):
        if sheet not in tried and len(found) < _MOST_TABLES_TRIED:
            alike = of_the_same_shape(scope, sheet)
            tried.update(alike)
            found.append(_named_among(question, alike))
    return found


def _named_among(question: str, sheets: list[Sheet]) -> tuple[Sheet, ...]:
    """Those whose names have the most of its words: all of them, if it names none."""
    asked = set(tokens(question))
    shared = [len(asked.intersection(tokens(sheet.title))) for sheet in sheets]
    return tuple(sheet for sheet, count in zip(sheets, shared, strict=True) if count == max(shared))


def _planned(turns: Sequence[str], sheets: tuple[Sheet, ...]) -> Plan:
    table, title = typed(sheets), " ".join(sheet.title for sheet in sheets)
    last = plan(turns[0], table, title)
    for text in turns[1:]:
        step = plan(text, table, title, last.query)
        is_implied = step.is_sum_implied and last.is_sum_implied
        last = replace(step, links=last.links + step.links, is_sum_implied=is_implied)
    return last


def _relevance(question: str, sheets: tuple[Sheet, ...]) -> int:
    names = " ".join([sheets[0].title, *sheets[0].names])
    count = len(content_words(question)) - len(unmatched_words(question, names))
    try:
        return count + len(take_whole_names(Marked(question), typed(sheets)))
    except TableError:
        return count + 1


def _overlap(table: Table) -> bool:
    """Whether several sheets hold the same records, which adding up would count twice."""
    key = next((i for i, column in enumerate(table.columns) if is_a("identifier", column)), None)
    if key is not None and table.columns[key].is_numeric:
        key = None  # Every sheet may count from 1.
    homes: dict[str, set[object]] = {}
    for row in table.rows:
        record = row.line if key is None else row.cells[key]
        homes.setdefault(record, set()).add((row.passage.version, row.passage.section))
    return sum(len(found) > 1 for found in homes.values()) > _LEAST_OVERLAP * len(homes)


def _names(sheets: Sequence[Sheet]) -> str:
    names = (" · ".join(filter(None, [s.part.source, *s.part.headings[-1:]])) for s in sheets)
    return ", ".join(dict.fromkeys(names))


def _declined(error: TableError, sheets: tuple[Sheet, ...], question: str) -> Declined:
    reason = declined(error, sheets[0].part.source, sheets[0].names, language_of(question))
    return Declined(reason, sheets)
