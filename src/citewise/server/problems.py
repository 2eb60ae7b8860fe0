"""Errors as HTTP replies: the cause, and nothing about the server's paths or addresses."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewise.core.answer import Failure
from citewise.core.errors import CitewiseError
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
_OUTAGES = {
    "store_unavailable": "The document index cannot be used just now.",
    "folder_in_use": "Another process is using the document index.",
    "model_unavailable": "The embedding or reranking model cannot be loaded or reached.",
    "server_unavailable": "The run broke off.",
}


class Problem(BaseModel):
    error: Failure


def outward(failure: Failure) -> tuple[Failure, int]:
    if cause := _OUTAGES.get(failure.code):
        logger.error("%s", failure.message)
        message = f"{cause} Try again; if it lasts, the server's log and `citewise doctor` say why."
        failure = Failure(code=failure.code, message=message)
    return failure, _STATUSES.get(failure.code, 503)


def refusal(path: str, status: int, code: str, message: str) -> JSONResponse:
    error: dict[str, str | None] = {"code": code, "message": message}
    if path.startswith("/v1/"):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        error |= {"type": _OPENAI_TYPES.get(status, kind), "param": None}
        status = 400 if status == 422 else status
    return JSONResponse({"error": error}, status, _HEADERS.get(status))


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(CitewiseError)
    async def expected(request: Request, error: CitewiseError) -> JSONResponse:
        failure, status = outward(Failure.of(error))
        return refusal(route_of(request.scope), status, failure.code, failure.message)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = ".".join(part for part in first["loc"][1:] if isinstance(part, str))
        message = (
            f"{place}: {first['msg']}." if place else "Send a JSON object, as application/json."
        )
        message = message.encode("utf-8", errors="replace").decode("utf-8")
        return refusal(route_of(request.scope), 422, "usage", message)
