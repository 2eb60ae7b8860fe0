"""Questions that the asker may have meant, each of which the table answers as it stands."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from citewise.core.passage import StoredPassage
from citewise.language.language import language_of
from citewise.language.terms import unmatched_words
from citewise.search.documents import without_words
from citewise.search.scope import Scope
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.column import Column
from citewise.tables.loading import sheets_among, typed
from citewise.tables.periods import by_month
from citewise.tables.query import UnknownWordsError
from citewise.tables.vocabulary import words
from citewise.tables.wording import say

MOST_SUGGESTIONS = 3
_MOST_TRIED, _MOST_FILES = 12, 3


def suggestions_for(
    scope: Scope, question: str, declined: Declined, hits: Sequence[StoredPassage]
) -> list[str]:
    found: dict[str, str] = {}
    for text in islice(dict.fromkeys(_readings(scope, question, declined, hits)), _MOST_TRIED):
        answer = ask_tables(scope, [text], hits)
        if isinstance(answer, TableAnswer) and answer.result.matched and not answer.is_odd:
            found.setdefault(answer.body + answer.work, text)
        if len(found) == MOST_SUGGESTIONS:
            break
    return list(found.values())


def _readings(
    scope: Scope, question: str, declined: Declined, hits: Sequence[StoredPassage]
) -> Iterator[str]:
    """Those nearest to the asker's own words come first."""
    language, error, bare = language_of(question), declined.error, question.rstrip("?？.。 ")
    table = typed(declined.sheets)
    names = (
        PurePosixPath(each.part.source).stem
        for each in sheets_among(scope, hits)
        if each.part.source in "".join(error.details)
    )
    if error.problem == "which table":
        yield from (
            say("in file", language, bare, n) for n in [*dict.fromkeys(names)][:_MOST_FILES]
        )
    if error.problem == "which year":
        yield from (say("in file", language, bare, y) for y in error.details[0].split(", ")[::-1])
    if isinstance(error, UnknownWordsError):
        shorter = without_words(bare, error.words).split()
        while shorter and not unmatched_words(shorter[-1], ""):  # As "for the" is, at its end.
            shorter.pop()
        yield " ".join(shorter)

    def named_first(columns: list[Column]) -> list[Column]:
        return sorted(columns, key=lambda each: bool(unmatched_words(each.name, question)))

    measures = named_first([each for each in table.columns if each.is_measure])[:2]
    labels = (c for c in table.columns if c.kind == "text" and not table.is_one_per_row(c))
    groups = named_first(list(labels))[:2]
    for measure in measures if not by_month(table) else ():
        is_mean = measure.is_a("level") or words("mean").search(question.lower())
        figure = say("ask mean" if is_mean else "ask sum", language, measure.name)
        yield from (say("ask by", language, figure, each.name) for each in groups)
        yield figure
