"""Propose a turn's tool calls, run each at most once, and record what became of it."""

import asyncio
import uuid
from typing import Any

from langgraph.config import get_config
from langgraph.types import interrupt
from pydantic import TypeAdapter

from citewise.agent.state import Call, ChatMessage, Outcome
from citewise.agent.tools.approval import (
    CallStatus,
    approved_arguments,
    ids_in,
    request_for,
    too_late,
)
from citewise.agent.tools.documents import READ, Limits
from citewise.agent.tools.results import ToolResult, refused
from citewise.agent.turn import Turn
from citewise.answering.prompts import as_data
from citewise.core.answer import Failure, Json, PendingCall
from citewise.core.errors import ToolError
from citewise.core.messages import Notice, notice
from citewise.migrations.turns import tool_result_as_today
from citewise.platform.journal import Journal, now_ms, requested_at_ms
from citewise.search.evidence import Evidence, accumulate
from citewise.search.tuning import TUNING

_STARTED = "started"
_RESULT = TypeAdapter(ToolResult)
_DECISIONS_REMEMBERED = 20

# These may have had their effect, so the user is told, and they run again only if approved.
UNCERTAIN = (CallStatus.UNKNOWN, CallStatus.OVERDUE)


def new_call_id() -> str:
    return f"call_{uuid.uuid4().hex[:12]}"


def calls_that(turn: Turn, *statuses: CallStatus) -> list[Call]:
    calls = (call for message in turn.tools.transcript for call in message.calls)
    return [call for call in calls if call.status in [each.name for each in statuses]]


def has_calls_waiting(turn: Turn) -> bool:
    return any(message.calls for message in turn.tools.transcript[-1:])


def without_rejected(turn: Turn, calls: list[Call]) -> list[Call]:
    """A rejection holds for the turn. A batch that is proposed again loses what has run, too."""
    if not any(_is_among(call, calls_that(turn, CallStatus.REJECTED)) for call in calls):
        return calls
    done = calls_that(turn, CallStatus.REJECTED, CallStatus.RAN)
    return [call for call in calls if not _is_among(call, done)]


def propose(
    turn: Turn,
    calls: list[Call],
    replayed: Json | None = None,
    *,
    is_by_code: bool = False,
    step: str = "plan",
) -> None:
    """Note the calls for `act`, and pause the turn if any needs approval."""
    kinds_read = turn.tools.kinds_read
    calls = [call.model_copy(update={"key": new_call_id()}) for call in calls]
    for call in calls:
        call.is_unsteered |= not kinds_read
    waiting = [
        (call, reason)
        for call in calls[: turn.budget.tool_calls]
        if not call.unreadable
        and (reason := _why_approve(turn, call, set() if call.is_unsteered else kinds_read))
    ]
    shown = [call.shown for call in calls]
    turn.report(", ".join(shown), step=step, names=shown)
    turn.tools.transcript.append(
        ChatMessage(
            type="ai", calls=calls, replayed=replayed or {}, is_by_code=is_by_code, at=now_ms()
        )
    )
    if waiting:
        turn.outcome.status = "needs_approval"
        turn.outcome.answer = turn.say("approval", ", ".join(call.shown for call, _ in waiting))
        turn.outcome.pending = [
            PendingCall(id=c.key, tool=c.name, args=c.args, reason=why.text(), code=why.code)
            for c, why in waiting
        ]


async def run_proposed(turn: Turn) -> None:
    """Wait for any decision, and run the calls. They stay pending if it was for other calls."""
    proposal, journal = turn.tools.transcript[-1], Journal(get_config())
    calls, pending = proposal.calls, [call.model_dump() for call in turn.outcome.pending]
    if pending and _STARTED in await journal.read():
        turn.warn(notice("decided_already"))
    elif pending:
        reply = interrupt(request_for(pending))
        if _is_for_other_calls(reply, pending, proposal):
            turn.warn(too_late(ids_in(reply), turn.tools.settled))
            return
        decisions: dict[str, Json] = {call["id"]: {"rejected": True} for call in pending}
        decisions |= {key: {"args": a} for key, a in approved_arguments(pending, reply).items()}
        calls = [call.model_copy(update=decisions.get(call.key)) for call in calls]
    ends = await _run_batch(turn, journal, calls)
    proposal.calls = [call for call, _ in ends]
    turn.tools.tool_calls = min(turn.tools.tool_calls + len(ends), turn.context.max_tool_calls)
    for call, result in ends:
        _record(turn, call, result)
    turn.outcome = Outcome()


async def abandoned_calls(last_turn: Turn) -> list[Notice]:
    """What became of the calls of a turn that was stopped, and then never resumed."""
    transcript = last_turn.tools.transcript
    if last_turn.outcome.status not in (None, "needs_approval") or not transcript:
        return []
    ends = [
        (c, CallStatus[str(c.status)]) for c in calls_that(last_turn, *UNCERTAIN, CallStatus.RAN)
    ]
    if transcript[-1].calls:  # No reply to them was recorded, so only the journal knows.
        notes = await Journal(get_config()).read_last_turn()
        for call in map(Call.model_validate, notes.get(_STARTED, {}).get("calls", [])):
            if result := notes.get(call.key):
                ends.append((call, _noted_result(result).status))
            elif not call.rejected and not call.unreadable:
                ends.append((call, CallStatus.UNKNOWN))
    return [
        notice("turn_abandoned", notice(status.value, call.shown))
        for call, status in ends
        if not last_turn.parts.toolbox.only_reads(call.name)
    ]


def _is_among(call: Call, others: list[Call]) -> bool:
    return any((call.name, call.args) == (each.name, each.args) for each in others)


def _why_approve(turn: Turn, call: Call, kinds_read: set[str]) -> Notice | None:
    if _is_among(call, calls_that(turn, *UNCERTAIN)):
        return notice("started_before")
    return turn.parts.toolbox.why_approve(call.name, kinds_read)


def _is_for_other_calls(reply: Any, pending: list[Json], proposal: ChatMessage) -> bool:
    """A reply that names no call is for those that waited when it was sent."""
    if named := ids_in(reply):
        return not set(named) <= {call["id"] for call in pending}
    sent = requested_at_ms(get_config())
    return sent is not None and sent < proposal.at


async def _run_batch(
    turn: Turn, journal: Journal, calls: list[Call]
) -> list[tuple[Call, ToolResult]]:
    """Each call as it was decided, with its status and its result."""
    attempt, toolbox, context = uuid.uuid4().hex, turn.parts.toolbox, turn.context
    ours: Json = {"attempt": attempt, "calls": [call.model_dump() for call in calls]}
    # Shielded, as LangGraph would give a cancelled node the same approval again.
    await asyncio.shield(journal.write(_STARTED, ours))
    notes = await journal.read()
    started = notes.get(_STARTED, ours)
    calls = list(map(Call.model_validate, started["calls"]))
    reads = [call.key for call in (*calls_that(turn, CallStatus.RAN), *calls) if call.name == READ]
    over_budget = {c.key for c in calls[turn.budget.tool_calls :]} | {
        *reads[context.max_reading_calls :]
    }
    window = turn.parts.chat.writer.context_tokens if turn.parts.chat else 0
    limits = Limits(
        turn.budget.seconds, context.max_documents, context.top_k, window, turn.question.language
    )

    async def settle(call: Call) -> tuple[CallStatus, ToolResult]:
        if call.rejected:
            return CallStatus.REJECTED, refused("tool_rejected", call.name)
        if call.unreadable:
            return CallStatus.SKIPPED, refused("tool_arguments_unreadable", call.name)
        if call.key in over_budget:
            return CallStatus.SKIPPED, refused("tool_budget_spent", call.name)
        if call.key in notes:
            result = _noted_result(notes[call.key])
        elif started["attempt"] == attempt or toolbox.only_reads(call.name):
            result = await toolbox.run(call, turn.new_scope(), limits)
            await journal.write(call.key, _RESULT.dump_python(result, mode="json"))
        else:
            return CallStatus.UNKNOWN, refused("tool_result_unknown", call.name)
        return result.status, result

    ends = zip(calls, await asyncio.gather(*map(settle, calls)), strict=True)
    return [(call.model_copy(update={"status": status.name}), end) for call, (status, end) in ends]


def _record(turn: Turn, call: Call, result: ToolResult) -> None:
    """Each call gets a reply, and only what succeeded becomes a source."""
    tools, search, passages = turn.tools, turn.search, result.passages
    kinds = {passage.kind for passage in passages} | ({"document"} if result.has_read else set())
    sources = turn.drafting.numbered(passages)
    grid = (
        f"- {as_data(label)}: {''.join(f'[{n}]' for n in turn.drafting.numbered(own)) or 'nothing'}"
        for label, own in result.cells.items()
    )
    text = "\n".join([result.reply, *grid])
    tools.transcript.append(
        ChatMessage(type="tool", id=call.id, text=text, sources=sources, kinds=sorted(kinds))
    )
    turn.drafting.table_citations |= result.table_citations
    # The pipeline grades these if it has to finish the turn.
    found = [each for each in passages if each.kind != "tool"][: TUNING.hits_per_extra_query]
    evidence = (Evidence(passage=each, pinned=each is found[0]) for each in found)
    search.evidence = accumulate(search.evidence, evidence)
    if result.query:
        search.searched.append(result.query)
        search.current_query = result.query
        both = sorted([*search.passages, *result.scored], key=lambda each: each.score)
        search.passages = [*{each.text: each for each in both}.values()]
        search.passages = sorted(search.passages, key=lambda p: -p.score)[: turn.context.top_k]
        search.retrieval_score = max((each.score for each in search.passages), default=0)
    if not result.has_read:
        turn.request.route = "tools"
    if result.problem:
        turn.warn(result.problem)
    if result.outage and result.problem:
        tools.outage = Failure.of(ToolError(result.problem))
    elif passages and not result.has_read:
        tools.outage = None
    if call.key in (each.id for each in turn.outcome.pending):
        settled = {"id": call.key, "call": call.shown, "status": call.status}
        tools.settled = [*tools.settled, settled][-_DECISIONS_REMEMBERED:]
    turn.report(result.problem.text() if result.problem else f"{call.name}: {len(sources)} found")


def _noted_result(note: Json) -> ToolResult:
    return _RESULT.validate_python(tool_result_as_today(note))
