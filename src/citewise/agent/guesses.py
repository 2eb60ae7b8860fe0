"""What a question's wording hints at. Each guess has a chance, and competes with the search."""

from citewise.agent.state import Guess
from citewise.agent.tools.documents import columns_and_values
from citewise.agent.turn import Turn
from citewise.answering.citations import CheckedAnswer, without_markers
from citewise.answering.whole_documents import best_of_each
from citewise.core.passage import Entry, StoredPassage
from citewise.search.evidence import Evidence
from citewise.search.grading import scored
from citewise.search.places import (
    as_runs,
    chance_of_place,
    from_the_part_asked,
    opening_of,
    passages_at,
)
from citewise.search.tuning import TUNING
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.question import asks_for_reckoning

_LONGEST_CHAIN = 6


def best_guess(turn: Turn) -> Guess | None:
    guesses = (guess(turn) for guess in (_named_place, _table, _survey))
    return max(filter(None, guesses), key=lambda each: each.passages[0].score, default=None)


def adopt(turn: Turn, guess: Guess) -> None:
    search, request = turn.search, turn.request
    search.evidence, search.computed, search.note = guess.evidence, guess.computed, guess.note
    search.passages, search.retrieval_score = guess.passages, guess.passages[0].score
    search.searched = search.searched or [turn.question.text]
    request.question, request.coverage = guess.question or request.question, guess.coverage
    request.helper = "documents"
    turn.report(guess.detail, step=guess.step)


def reading(turn: Turn, passages: list[StoredPassage], chance: float) -> Guess:
    shown, is_all = opening_of(as_runs(passages), TUNING.reading)
    return Guess(
        coverage="place",
        passages=[scored(each, chance) for each in shown],
        evidence=[Evidence(passage=each, grade=0, chance=chance, pinned=True) for each in shown],
        note="" if is_all else turn.say("more"),
        detail=f"went to {scored(shown[0], chance).place}",
    )


def survey(turn: Turn, documents: list[Entry]) -> Guess | None:
    limits = turn.budget.seconds / 2, turn.context.max_documents
    if not (evidence := best_of_each(turn.scope, turn.question, documents, *limits)):
        return None
    return Guess(
        coverage="each",
        passages=[scored(item.passage, item.chance) for item in evidence],
        evidence=evidence,
        note=turn.say("each", len(evidence), len(documents)),
        step="survey",
        detail=f"each, among {len(documents)} documents",
    )


def _survey(turn: Turn) -> Guess | None:
    return survey(turn, turn.scope.documents()) if turn.question.coverage == "each" else None


def _named_place(turn: Turn) -> Guess | None:
    place, last_cited = turn.question.place, turn.history[-1].citations if turn.history else []
    if not place or not (found := passages_at(turn.scope, place, last_cited)):
        return None
    return reading(turn, from_the_part_asked(place.rest, found), chance_of_place(place, found))


def _table(turn: Turn) -> Guess | None:
    search = turn.search
    result, chain = _ask_tables(turn)
    if isinstance(result, Declined):
        search.table_doubt, search.table_columns = result.reason, columns_and_values(result.sheets)
    if not isinstance(result, TableAnswer):
        return None
    return Guess(
        coverage="passages",
        passages=[scored(each, result.chance) for each in result.passages[: turn.context.top_k]],
        computed=CheckedAnswer(text=_written(result), citations=result.citations),
        question=chain,
        step="query",
        detail=result.work,
    )


def _ask_tables(turn: Turn) -> tuple[TableAnswer | Declined | None, str]:
    """Also the question with those that it follows up, one on each line."""
    question, hits = turn.question, [item.passage for item in turn.search.evidence]
    turns = [" ".join(question.text.split())]
    if turn.history and (question.leans_back or not question.has_question_word):
        first, *later = turn.history[-1].standalone.split("\n")
        chain = [first, *later[-_LONGEST_CHAIN:], *turns]
        is_new_question = asks_for_reckoning(question.text) and not question.leans_back
        found = None if is_new_question else ask_tables(turn.scope, chain, hits)
        if isinstance(found, TableAnswer) or (found and question.leans_back):
            return found, "\n".join(chain)
    return ask_tables(turn.scope, turns, hits), question.text


def _written(answer: TableAnswer) -> str:
    markers = "".join(f"[{citation.n}]" for citation in answer.citations)
    body, work = without_markers(answer.body), without_markers(answer.work)
    if answer.result.matched == 1 and not answer.result.figures and body[:2] != "**":
        return f"{body}\n\n{markers}"  # One row that was looked up needs no explaining.
    return f"{body}\n\n{work} {markers}"
