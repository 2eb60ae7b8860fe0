"""Try a question on the tables that its search found, before any passage is graded."""

from citewise.agent.evidence.citations import without_markers
from citewise.agent.question.follow_ups import leans_back
from citewise.agent.turn import Turn
from citewise.library.storage.records import StoredPassage
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.question import asks_for_reckoning
from citewise.text.cues import cue

_LONGEST_CHAIN = 6


def from_tables(
    turn: Turn, question: str, hits: list[StoredPassage]
) -> tuple[TableAnswer | Declined | None, str]:
    """Also the question with those that it follows up, one on each line."""
    turns = [" ".join(question.split())]
    if turn.history and (leans_back(question) or not cue("asks").search(question)):
        first, *later = turn.history[-1].standalone.split("\n")
        chain = [first, *later[-_LONGEST_CHAIN:], *turns]
        is_new_question = asks_for_reckoning(question) and not leans_back(question)
        found = None if is_new_question else ask_tables(turn.scope, chain, hits)
        if isinstance(found, TableAnswer) or (found and leans_back(question)):
            return found, "\n".join(chain)
    return ask_tables(turn.scope, turns, hits), question


def written(answer: TableAnswer) -> str:
    markers = "".join(f"[{citation.n}]" for citation in answer.citations)
    body, work = without_markers(answer.body), without_markers(answer.work)
    if answer.result.matched == 1 and not answer.result.figures and body[:2] != "**":
        return f"{body}\n\n{markers}"  # One row that was looked up needs no explaining.
    return f"{body}\n\n{work} {markers}"
