"""Ask one labelled question, and mark the answer."""

import re
import time
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from citewise.answering.checking.drafts import strip_markers
from citewise.client.blocking import Client
from citewise.core.answer import Answer
from citewise.evaluation.cases import Case
from citewise.evaluation.judge import Judge
from citewise.language.language import HAN
from citewise.language.terms import normalise

LostAt = Literal["error", "route", "retrieve", "grade", "generate", "verify"]

_UNIT = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]|[^\W\d_{HAN}]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


class Outcome(BaseModel):
    """A mark is None where the labels cannot give it."""

    case: Case
    status: str
    answer: str
    score: float
    found: bool | None = None
    correct: bool | None = None
    refused: bool | None = None
    citations: int = 0  # Of those that can be checked against expected sources.
    right_citations: int = 0
    correct_if_answered: bool | None = None
    lost_at: LostAt | None = None
    is_judged: bool = False  # By a chat model, and not by the expected words.
    llm_calls: int
    tokens: int = 0
    seconds: float
    run_id: str | None = None


def ask_and_judge(
    client: Client, case: Case, context: Mapping[str, Any], model: Judge | None
) -> Outcome:
    began = time.perf_counter()
    context = {**context, "unlisted": True}
    answer = client.ask(case.question, history=case.history, context=context)
    seconds, text = time.perf_counter() - began, strip_markers(answer.answer)
    verdict = model.agrees(case, text) if model and answer.status == "answered" else None
    outcome = judge(case, answer, seconds, verdict)
    if outcome.lost_at == "grade" and not case.unanswerable:
        # What a lower threshold would have let through, by quoting alone.
        lower = {"score_threshold": max(0, answer.retrieval_score - 1e-3), "max_llm_calls": 0}
        forced = client.ask(case.question, history=case.history, context={**context, **lower})
        outcome.correct_if_answered = _is_correct(case, forced)
    return outcome


def judge(case: Case, answer: Answer, seconds: float, verdict: bool | None = None) -> Outcome:
    """`verdict` is a chat model's, on whether it says what was expected."""
    outcome = Outcome(
        **answer.model_dump(include={"status", "answer", "llm_calls", "tokens", "run_id"}),
        is_judged=verdict is not None,
        case=case,
        score=answer.retrieval_score,
        seconds=round(seconds, 3),
    )
    if case.unanswerable:
        outcome.refused = answer.status == "unknown"
    else:
        if case.answers or case.sources:
            outcome.found = any(_holds(case, p.source, p.text) for p in answer.passages)
        unworded = case if verdict is None else case.model_copy(update={"answers": []})
        outcome.correct = verdict is not False and _is_correct(unworded, answer)
        outcome.correct_if_answered = outcome.correct
        if verdict and outcome.correct:  # A free-form answer's words are in no passage.
            outcome.found = True
        if case.sources:
            outcome.citations = len(answer.citations)
            outcome.right_citations = sum(is_source(case, c.source) for c in answer.citations)
    if not (outcome.refused or outcome.correct):
        outcome.lost_at = _lost_at(outcome, answer)
    return outcome


def contains(text: str, wanted: str) -> bool:
    """Whole words and numbers, whatever the case, width and punctuation: 24 is not in 240."""
    return bool(units := _units(wanted)) and f" {units} " in f" {_units(text)} "


def is_source(case: Case, source: str) -> bool:
    """An expected source is the end of the path, with or without the extension."""
    path = f"/{source}".casefold()
    endings = tuple("/" + wanted.replace("\\", "/").casefold() for wanted in case.sources)
    return path.endswith(endings) or str(PurePosixPath(path).with_suffix("")).endswith(endings)


def _units(text: str) -> str:
    units = _UNIT.findall(_THOUSANDS.sub("", normalise(text).casefold()))
    return " ".join(unit.rstrip("0").rstrip(".") if "." in unit else unit for unit in units)


def _holds(case: Case, source: str, text: str) -> bool:
    says_it = not case.answers or any(contains(text, wanted) for wanted in case.answers)
    return says_it and (not case.sources or is_source(case, source))


def _is_correct(case: Case, answer: Answer) -> bool:
    text = strip_markers(answer.answer)
    return answer.status == "answered" and any(
        _holds(case, c.source, text) for c in answer.citations
    )


def _lost_at(outcome: Outcome, answer: Answer) -> LostAt:
    if answer.status == "failed":
        return "error"
    if answer.status in ("chat", "needs_approval"):
        return "route"
    if outcome.found is False:
        return "retrieve"
    if "sentences_removed" in answer.warning_codes:
        return "verify"
    return "grade" if outcome.case.unanswerable or answer.status == "unknown" else "generate"
