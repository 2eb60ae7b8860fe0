"""A provider's failure in plain words, and whether to try again."""

import re
from typing import Any, cast

import httpx

from citewise.core.errors import ChatError, CitewiseError, RequestRefusedError
from citewise.core.messages import Notice, notice
from citewise.core.network import http_client, network_cause, retry_after

_KEY_LIKE = re.compile(r"\b(?:sk|tvly|AIza)[\w*-]{8,}")
_DELAY = re.compile(r"(?:retryDelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?)s", re.I)
_REASON_FIELDS = ("error", "message", "detail", "msg", "metadata", "raw")
_LONGEST_REASON = 300
_CAUSES = {
    401: "key_refused",
    402: "no_credit",
    403: "access_refused",
    404: "no_such_model",
    429: "rate_limit",
}


class RefusedError(Exception):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(response.text)
        self.response, self.status_code = response, response.status_code


def cause_of(error: BaseException, secret: str | None = None) -> Notice:
    if isinstance(error, CitewiseError):
        return error.notice
    if cause := network_cause(error):
        return notice("", cause)
    status = getattr(error, "status_code", None)
    reason = _without_keys(_reason_given(error), secret)
    if status in _CAUSES:
        return notice(_CAUSES[status]).then(*([notice("it_said", reason)] if reason else []))
    if _is_a(error, "Timeout"):
        return notice("timed_out")
    if _is_a(error, "Connect", "Protocol", "ReadError", "IncompleteStream"):
        return notice("connection_failed")
    detail = reason or _without_keys(str(error), secret)
    return notice("", f"HTTP {status}, {detail}" if status else detail or type(error).__name__)


def all_said(error: BaseException) -> str:
    """With the whole body of the reply, of which OpenAI's client keeps only a part."""
    try:
        return f"{error} {cast(Any, error).response.text}"
    except (AttributeError, httpx.StreamError):
        return str(error)


def _reason_given(error: BaseException) -> str:
    try:
        return _words_in(cast(Any, error).response.json())
    except (AttributeError, ValueError, httpx.StreamError):  # An error within a stream has a body.
        return _words_in(getattr(error, "body", None))


def _words_in(body: object) -> str:
    if isinstance(body, list):
        return "; ".join(dict.fromkeys(filter(None, map(_words_in, body))))
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    place = ".".join(map(str, body["loc"])) if isinstance(body.get("loc"), list) else ""
    parts = [*(_words_in(body.get(name)) for name in _REASON_FIELDS), place]
    return ": ".join(dict.fromkeys(filter(None, parts)))


def _without_keys(text: str, secret: str | None) -> str:
    text = " ".join((text.replace(secret, "***") if secret else text).split())
    return _KEY_LIKE.sub("***", text)[:_LONGEST_REASON].rstrip(".")


def post_json(url: str, key: str | None, body: dict[str, Any], timeout: float) -> Any:
    """Raises RefusedError for an error status, and httpx's or json's errors for the rest."""
    with http_client(timeout=timeout) as client:
        reply = client.post(url, json=body, headers={"Authorization": f"Bearer {key or 'none'}"})
    if not reply.is_success:
        raise RefusedError(reply)
    return reply.json()


def chat_error(error: Exception, secret: str | None) -> ChatError:
    status, said = getattr(error, "status_code", None), all_said(error).lower()
    # llama.cpp refuses tools with 500, OpenRouter with 404, and LangChain's own base class so.
    blames_tools = isinstance(error, NotImplementedError) or (
        status in (400, 404, 422, 500, 501) and ("tool" in said or "function" in said)
    )
    if blames_tools or status in (400, 422):
        return RequestRefusedError(cause_of(error, secret), blames_tools)
    asked = retry_after(getattr(getattr(error, "response", None), "headers", {}))
    if asked is None and (delay := _DELAY.search(said)):  # Gemini gives it only in the body.
        asked = float(delay[1])
    return ChatError(cause_of(error, secret), may_pass(error), 0.5 if asked is None else asked)


def may_pass(error: BaseException) -> bool:
    status = getattr(error, "status_code", None)
    # After a timeout, a second wait would cost the user more than quotations do.
    passing = status == 429 or status >= 500 if status else not _is_a(error, "Timeout")
    return bool(passing) and not network_cause(error)


def _is_a(error: BaseException, *words: str) -> bool:
    """By class name, since any LangChain chat model, with errors of its own, may be plugged in."""
    return any(word in kind.__name__ for kind in type(error).__mro__ for word in words)
