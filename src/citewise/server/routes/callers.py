"""The key check for citewise's own routes. The platform's would also lock the web page."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel

from citewise.core.access import Role, acting, acting_for
from citewise.server.admission import caller_of


async def _identified(request: Request) -> AsyncIterator[None]:
    with acting_for(await caller_of(request.headers)):
        yield


NEEDS_A_KEY = [Depends(_identified)]

router = APIRouter(tags=["Ask"])


class Me(BaseModel):
    name: str
    can_write: bool
    is_owner: bool
    role: Role
    groups: list[str]


@router.get("/me")
async def me() -> Me:
    """Whose key this is. The name is empty for the local user."""
    return Me.model_validate(acting.get(), from_attributes=True)
