"""The platform's auth handlers, for its own routes. With no keys, every caller is one user."""

from asyncio import to_thread
from typing import Any

from langgraph_sdk import Auth

from citewise.core.access import LOCAL_USER
from citewise.core.answer import Failure
from citewise.core.errors import StoreError, UnauthorizedError
from citewise.server.admission import caller_of
from citewise.server.problems import outward
from citewise.server.shared import library

auth = Auth()


@auth.authenticate
async def authenticate(headers: dict[Any, Any]) -> Auth.types.MinimalUserDict:
    try:
        caller = await caller_of({_text(name).lower(): _text(v) for name, v in headers.items()})
    except UnauthorizedError as error:
        raise Auth.exceptions.HTTPException(401, str(error)) from None
    except StoreError as error:
        raise Auth.exceptions.HTTPException(503, outward(Failure.of(error))[0].message) from None
    return {"identity": caller.name or LOCAL_USER}


@auth.on
async def anything_else(ctx: Auth.types.AuthContext, value: Any) -> bool:
    """The store and cron jobs: citewise uses neither, and both would get round its limits."""
    return not await to_thread(library.people.are_checked)


@auth.on.threads
async def own_threads(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.FilterType | None:
    if await to_thread(library.people.are_checked):
        return _only_own(ctx, value)
    if ctx.action == "create":  # So that its maker can still delete it once there are people.
        _only_own(ctx, value)
    return None


@auth.on.assistants
async def shared_assistants(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.HandlerResult:
    """The shared one answers everybody, so only a key with no limits may change it."""
    if ctx.action in ("read", "search"):
        return True
    caller = await to_thread(library.people.named, ctx.user.identity)
    if caller.can_write and caller.collections is None:
        return True
    return caller.can_write and _only_own(ctx, value)


def _only_own(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.FilterType:
    owner: dict[str, Any] = {"owner": ctx.user.identity}
    if ctx.action in ("create", "update", "create_run"):
        if value.get("metadata") is None:
            value["metadata"] = {}
        value["metadata"].update(owner)
    return owner


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode("latin-1")
