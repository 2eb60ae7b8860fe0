"""What a help desk adds to a turn: approved answers, and a line in the owner's list."""

import logging
import uuid

from citewise.agent.turn import Turn
from citewise.answering.citations import DraftAnswer, Quote
from citewise.core.errors import StoreError
from citewise.search.grading import scored
from citewise.team.approved import ApprovedAnswers

logger = logging.getLogger(__name__)

_MOST_NEAR = 5


def take_approved_answer(turn: Turn) -> bool:
    """Only the same wording is answered outright. As a follow-up, it may mean something else."""
    if turn.context.brief or (turn.history and turn.question.refers_back):
        return False
    if not (match := ApprovedAnswers(turn.scope).exact(turn.request.original_query)):
        return False
    note = turn.say("approved_on", match.answer.approved)
    turn.drafting.draft = DraftAnswer(quotes=[*map(Quote.whole, match.passages)], note=note)
    turn.search.passages = [scored(each, 1) for each in match.passages][: turn.context.top_k]
    turn.outcome.approved, turn.search.retrieval_score = match.answer.approved, 1
    return True


def find_approved_answers(turn: Turn) -> None:
    """Those near the question, for the asker to choose from or a chat model to judge."""
    if turn.context.brief:
        return
    for answer, question, passages in ApprovedAnswers(turn.scope).similar(
        turn.question.text, _MOST_NEAR
    ):
        title = f"Approved on {answer.approved} as the answer to “{question}”"
        turn.search.approved_questions.append(question)
        turn.search.approved_sources += (p.model_copy(update={"title": title}) for p in passages)


def list_the_question(turn: Turn) -> None:
    outcome, context, run = turn.outcome, turn.context, turn.runtime.execution_info
    if outcome.status not in ("answered", "unknown") or context.brief or context.unlisted:
        return
    try:
        if days := turn.library.desk.get().keep_questions:
            turn.library.questions.note(
                turn.run_id or uuid.uuid4().hex,
                (run and run.thread_id) or "",
                days,
                collection=turn.collection,
                question=turn.request.original_query,
                is_answered=outcome.status == "answered",
                source=next((c.source for c in outcome.citations if c.kind != "approved"), ""),
            )
    except StoreError as error:  # The asker has their answer, which matters more.
        logger.error("A question was left off the owner's list. %s", error)
