"""A provider's failure in plain words, and whether to try again."""

import re
from typing import Any

import httpx

from citewise.core.errors import ChatError
from citewise.core.network import http_client, network_cause, retry_after

TIMED_OUT, CONNECTION_FAILED = "it timed out", "the connection failed"

_KEY_LIKE = re.compile(r"\b(?:sk|tvly|AIza)[\w*-]{8,}")
_CAUSES = {
    401: "the key was refused",
    402: "the account has no credit",
    403: "access was refused",
    404: "there is no such model or address",
    429: "the rate limit or quota was reached",
}


class RefusedError(Exception):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(response.text)
        self.response, self.status_code = response, response.status_code


def cause_of(error: BaseException, secret: str | None = None) -> str:
    if cause := network_cause(error):
        return cause
    status = getattr(error, "status_code", None)
    if status in _CAUSES:
        return f"{_CAUSES[status]} (HTTP {status})"
    if _is_a(error, "Timeout"):
        return TIMED_OUT
    if _is_a(error, "Connect", "Protocol", "ReadError", "IncompleteStream"):
        return CONNECTION_FAILED
    detail = " ".join(str(error).split())
    detail = _KEY_LIKE.sub("***", detail.replace(secret, "***") if secret else detail)[:200]
    return f"HTTP {status}, {detail}" if status else detail or type(error).__name__


def post_json(url: str, key: str | None, body: dict[str, Any], timeout: float) -> Any:
    """Raises RefusedError for an error status, and httpx's or json's errors for the rest."""
    with http_client(timeout=timeout) as client:
        reply = client.post(url, json=body, headers={"Authorization": f"Bearer {key or 'none'}"})
    if not reply.is_success:
        raise RefusedError(reply)
    return reply.json()


def chat_error(error: Exception, secret: str | None) -> ChatError:
    asked = retry_after(getattr(getattr(error, "response", None), "headers", {}))
    return ChatError(cause_of(error, secret), may_pass(error), 0.5 if asked is None else asked)


def may_pass(error: BaseException) -> bool:
    status = getattr(error, "status_code", None)
    # After a timeout, a second wait would cost the user more than quotations do.
    passing = status == 429 or status >= 500 if status else not _is_a(error, "Timeout")
    return bool(passing) and not network_cause(error)


def _is_a(error: BaseException, *words: str) -> bool:
    """By class name, since any LangChain chat model, with errors of its own, may be plugged in."""
    return any(word in kind.__name__ for kind in type(error).__mro__ for word in words)
