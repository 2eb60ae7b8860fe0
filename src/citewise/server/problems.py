"""Errors as HTTP replies: the cause, and nothing about the server's paths or addresses."""

import logging
from dataclasses import asdict

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewise.core.answer import Failure, Json
from citewise.core.errors import CitewiseError
from citewise.core.messages import Notice, notice
from citewise.platform import route_of

logger = logging.getLogger(__name__)

_STATUSES = {
    "usage": 400,
    "invalid_question": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_thread": 404,
    "too_many_runs": 429,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}
_OPENAI_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_OUTAGES = ("store_unavailable", "folder_in_use", "model_unavailable", "server_unavailable")


class Problem(BaseModel):
    error: Failure


def outward(failure: Failure) -> tuple[Failure, int]:
    if failure.code in _OUTAGES:
        logger.error("%s", failure.message)
        said = notice(failure.code, notice("see_the_log"))
        failure = Failure(code=failure.code, message=said.text(), notice=said)
    return failure, _STATUSES.get(failure.code, 503)


def refusal(path: str, status: int, code: str, message: str | Notice) -> JSONResponse:
    error: Json = {"code": code, "message": str(message)}
    if isinstance(message, Notice) and message.code and not path.startswith("/v1/"):
        error["notice"] = asdict(message)
    if path.startswith("/v1/"):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        error |= {"type": _OPENAI_TYPES.get(status, kind), "param": None}
        status = 400 if status == 422 else status
    return JSONResponse({"error": error}, status, _HEADERS.get(status))


def explain_errors(app: FastAPI, is_private: bool = False) -> None:
    """A private app's caller is its own process, and may be told of paths and addresses."""

    @app.exception_handler(CitewiseError)
    async def expected(request: Request, error: CitewiseError) -> JSONResponse:
        failure, status = (Failure.of(error), 400) if is_private else outward(Failure.of(error))
        return refusal(
            route_of(request.scope), status, failure.code, failure.notice or failure.message
        )

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = ".".join(part for part in first["loc"][1:] if isinstance(part, str))
        message = (
            f"{place}: {first['msg']}." if place else "Send a JSON object, as application/json."
        )
        message = message.encode("utf-8", errors="replace").decode("utf-8")
        return refusal(route_of(request.scope), 422, "usage", message)
