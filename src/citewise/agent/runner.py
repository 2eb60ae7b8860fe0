"""Run a step as a LangGraph node: for its caller, within the ceilings, and catching failures."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from langgraph.config import get_config
from langgraph.runtime import Runtime
from langgraph.types import Command

from citewise.agent.context import Context
from citewise.agent.endings import failed
from citewise.agent.help_desk import list_the_question
from citewise.agent.nodes.route import prepare_the_search, start_afresh, strategy_for
from citewise.agent.pipeline.nodes import retrieve
from citewise.agent.pipeline.searching import rank_candidates
from citewise.agent.state import Records, State
from citewise.agent.turn import Parts, Turn
from citewise.core.access import NOBODY, Caller, acting, acting_for
from citewise.core.answer import Answer, Failure, Json
from citewise.core.errors import CitewiseError, ForbiddenError, UnauthorizedError
from citewise.core.messages import notice
from citewise.migrations.turns import as_today
from citewise.platform.journal import Journal

NodeFunction = Callable[[Turn], Awaitable[str]]


class Node(Protocol):
    async def __call__(self, state: State, *, runtime: Runtime[Context]) -> Any: ...


def as_node(step: NodeFunction, parts: Parts, begins_turn: bool) -> Node:
    async def node(state: State, *, runtime: Runtime[Context]) -> Any:
        stored = await as_today(dict(state), Journal(get_config()))
        # As a subgraph it inherits its parent's context, of any type; fields of our names apply.
        options = (runtime.context or {}) if begins_turn else stored["options"]
        turn = Turn(
            **vars(Records.load(stored)),
            step=step.__name__,
            parts=parts,
            runtime=runtime,
            context=Context.model_validate(options, from_attributes=True),
            messages=stored.get("messages") or [],
        )
        if begins_turn:
            await start_afresh(turn)
            stored = turn.dump()
        try:
            caller = await asyncio.to_thread(_caller_of, turn) if runtime.server_info else None
            if caller and caller != Caller():
                _keep_within_ceilings(turn)
            with acting_for(caller or acting.get()):
                if not acting.get().is_owner:
                    await asyncio.to_thread(_check_rights, turn)
                is_from_earlier = turn.request.strategy is None
                if is_from_earlier and not await _catch_up(turn):
                    return Command(
                        goto="grade", update=_changes(turn, dict(state)) | {"next_node": ""}
                    )
                next_node = await step(turn)
                if turn.reply:
                    await asyncio.to_thread(list_the_question, turn)
        except CitewiseError as error:  # The server would hide a raised error's cause.
            vars(turn).update(vars(Records.load(stored)), ledger=turn.ledger)
            next_node = failed(turn, Failure.of(error), resume_at=turn.step)
        return _changes(turn, dict(state)) | {"next_node": next_node}

    return node


async def _catch_up(turn: Turn) -> bool:
    """Search again for a turn that an earlier release began. True if its node still has work."""
    turn.request.strategy = strategy_for(turn)
    await asyncio.to_thread(prepare_the_search, turn)
    await retrieve(turn)
    await asyncio.to_thread(rank_candidates, turn)
    return turn.step == "act" or bool(turn.outcome.pending)


def _changes(turn: Turn, before: Json) -> Json:
    turn.count_time()
    after = turn.dump() | {"options": turn.context.model_dump(exclude_defaults=True)}
    run = turn.runtime.execution_info
    after |= {"thread_id": run.thread_id if run else None, "run_id": turn.run_id}
    if turn.outcome.status:
        # Clients take it from here, as the `values` stream repeats the whole conversation.
        turn.runtime.stream_writer({"answer": Answer.model_validate(after).model_dump()})
    changes = {key: value for key, value in after.items() if (key, value) not in before.items()}
    return changes | ({"messages": [turn.reply]} if turn.reply else {})


def _keep_within_ceilings(turn: Turn) -> None:
    """In every node, because a caller can edit their thread's state between nodes."""
    for record in (turn.ledger, turn.search, turn.drafting, turn.tools):
        for name, spent in record:
            if isinstance(spent, int | float) and spent < 0:
                setattr(record, name, 0)
    ceilings = turn.parts.ceilings.items()
    if over := {name: most for name, most in ceilings if getattr(turn.context, name) > most}:
        turn.context = turn.context.model_copy(update=over)
        turn.warn(notice("budget_lowered", ", ".join(f"{k} to {v}" for k, v in over.items())))


def _caller_of(turn: Turn) -> Caller | None:
    """The server names the run's caller, and no input can change that."""
    server, people = turn.runtime.server_info, turn.library.people
    if server is None or not people.are_checked():
        return None
    try:
        return people.named(server.user.identity if server.user else "")
    except UnauthorizedError:  # They were removed while their run waited.
        return NOBODY


def _check_rights(turn: Turn) -> None:
    """A turn that was paused or resumed holds text from before."""
    if (held := turn.documents_held()) and held & turn.scope.store.catalogue.hidden().ids:
        raise ForbiddenError(notice("rights_changed"))
