"""Signing in and out of the web page. Like the page's files, these routes need no key."""

import hmac
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from citewise.core.errors import CitewiseError, NotFoundError, StoreError
from citewise.core.messages import notice
from citewise.server.admission import SESSION_COOKIE, session_in
from citewise.server.shared import library
from citewise.team.people import INVITED_SESSION_SECONDS, PROVIDER_SESSION_SECONDS

router = APIRouter(include_in_schema=False)

_ATTEMPT_COOKIE, _ATTEMPT_SECONDS = "citewise_attempt", 900


class Invited(BaseModel):
    invitation: str


@router.get("/sign-in")
def ways_in() -> dict[str, str | bool]:
    name = ""
    with suppress(StoreError):
        name = library.desk.get().name
    return {"name": name, "has_provider": bool(library.settings.oidc_issuer)}


@router.post("/sign-in/invitation", status_code=204)
def accept(body: Invited, request: Request, response: Response) -> None:
    session = library.people.accept(body.invitation)
    _set_cookie(request, response, SESSION_COOKIE, session, INVITED_SESSION_SECONDS)


@router.get("/sign-in/start")
def start(request: Request) -> Response:
    from citewise.server import openid  # Authlib is slow to import.

    try:
        address, attempt = openid.begin(library.settings, _callback(request))
    except CitewiseError as error:
        return _to_the_page(f"refused={error.notice.code}")
    response = RedirectResponse(address, 303)
    _set_cookie(request, response, _ATTEMPT_COOKIE, ".".join(attempt), _ATTEMPT_SECONDS)
    return response


@router.get("/sign-in/callback")
def callback(request: Request, state: str = "", code: str = "") -> Response:
    from citewise.server import openid

    kept = request.cookies.get(_ATTEMPT_COOKIE, "").split(".")
    try:
        is_ours = len(kept) == len(openid.Attempt._fields) and kept[0] and code
        if not (is_ours and hmac.compare_digest(kept[0].encode(), state.encode())):
            raise CitewiseError(notice("sign_in_failed"))
        account = openid.finish(
            library.settings, library.desk.get(), _callback(request), code, openid.Attempt(*kept)
        )
        session = library.people.sign_in(*account)
    except CitewiseError as error:
        response = _to_the_page(f"refused={error.notice.code}")
    else:
        response = _to_the_page("signed-in")
        _set_cookie(request, response, SESSION_COOKIE, session, PROVIDER_SESSION_SECONDS)
    _set_cookie(request, response, _ATTEMPT_COOKIE, "", 0)
    return response


@router.post("/sign-out", status_code=204)
def sign_out(request: Request, response: Response) -> None:
    if session := session_in(request.headers):
        library.people.end(session)
        _set_cookie(request, response, SESSION_COOKIE, "", 0)


def _page(request: Request) -> str:
    own = f"{request.url.scheme}://{request.url.netloc}{request.scope.get('root_path', '')}"
    return (library.settings.public_url or own).rstrip("/")


def _callback(request: Request) -> str:
    if not library.settings.oidc_issuer:
        raise NotFoundError(notice("sign_in_failed"))
    return f"{_page(request)}/sign-in/callback"


def _to_the_page(news: str) -> Response:
    return RedirectResponse(f"../#{news}", 303)


def _set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    is_secure = _page(request).startswith("https:") or request.headers.get("origin", "").startswith(
        "https:"
    )
    path = request.scope.get("root_path") or "/"
    response.set_cookie(name, value, seconds, path=path, secure=is_secure, httponly=True)
