"""Reach a Qdrant server, try again after passing trouble, and put its failures in plain words."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import SplitResult, unquote, urlsplit

import httpx
from qdrant_client import QdrantClient
from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import (
    ApiException,
    ResponseHandlingException,
    UnexpectedResponse,
)
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    retry_if_result,
    stop_after_attempt,
)

from citewise.core.errors import StoreError
from citewise.core.messages import notice
from citewise.core.network import Transport, failure_of, retry_after
from citewise.core.settings import Settings, revealed, without_secrets

_TIMEOUT_SECONDS = 30
_RETRY_PAUSES = (0.2, 0.8)
_LONGEST_PAUSE = 10
_QDRANT_PORT, _WEB_PORTS = 6333, {"http": 80, "https": 443}
_PASSING_TROUBLE = (429, 502, 503, 504)
_SLOW_DOWN = "Try again later, or raise its rate limit."


def open_client(url: str, settings: Settings) -> QdrantClient:
    address = urlsplit(url)
    client = QdrantClient(
        url=without_secrets(url),
        port=_port(address),
        auth=(unquote(address.username), unquote(address.password or ""))
        if address.username
        else None,
        api_key=revealed(settings.qdrant_api_key),
        timeout=_TIMEOUT_SECONDS,
        transport=Transport(),
        check_compatibility=False,  # It would report an outage a second time, as a warning.
    )
    client.http.client.add_middleware(_with_retries)
    return client


def _port(address: SplitResult) -> int:
    """An address with a path is a proxy's, on the web's usual port."""
    return address.port or (_WEB_PORTS[address.scheme] if address.path.strip("/") else _QDRANT_PORT)


def _with_retries(
    request: httpx.Request, send: Callable[[httpx.Request], httpx.Response]
) -> httpx.Response:
    """Every request that citewise makes can safely be made twice."""
    retrying = Retrying(
        retry=retry_if_result(lambda reply: reply.status_code in _PASSING_TROUBLE)
        | retry_if_exception(_broke_off),
        stop=stop_after_attempt(len(_RETRY_PAUSES) + 1),
        wait=_pause,
        retry_error_callback=lambda attempt: attempt.outcome and attempt.outcome.result(),
    )
    return retrying(send, request)


def _broke_off(error: BaseException) -> bool:
    return isinstance(error, ResponseHandlingException) and not isinstance(
        error.source, httpx.TimeoutException
    )


def _pause(attempt: RetryCallState) -> float:
    outcome = attempt.outcome
    asked = retry_after(outcome.result().headers) if outcome and not outcome.failed else None
    usual = _RETRY_PAUSES[min(attempt.attempt_number, len(_RETRY_PAUSES)) - 1]
    return usual if asked is None else min(asked, _LONGEST_PAUSE)


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException, json.JSONDecodeError) as error:
        place = ""
        if url := settings.qdrant_url:
            port = "" if urlsplit(url).port else f", port {_port(urlsplit(url))},"
            place = f" at {without_secrets(url)}{port}"
        if not (explained := _explain(error)):
            cause = error.source if isinstance(error, ResponseHandlingException) else error
            raise StoreError(notice("qdrant_unreachable", place, failure_of(cause))) from None
        message = f"Qdrant{place} {explained}"
        if key := settings.qdrant_api_key:  # A proxy's error page may repeat the request.
            message = message.replace(key.get_secret_value(), "***")
        raise StoreError(message) from None


def _explain(error: Exception) -> str:
    """Empty if there was no reply."""
    if isinstance(error, ResourceExhaustedResponse):
        return f"is limiting requests (HTTP 429): {error.message}. {_SLOW_DOWN}"
    if isinstance(error, UnexpectedResponse):
        body = " ".join(error.content.decode("utf-8", errors="replace").split())
        detail = f": {body}" if 0 < len(body) <= 300 else ""
        if error.status_code in (401, 403):
            return f"refused the request (HTTP {error.status_code}){detail}. Check QDRANT_API_KEY."
        if error.status_code == httpx.codes.TOO_MANY_REQUESTS:
            return f"is limiting requests (HTTP 429){detail}. {_SLOW_DOWN}"
        return f"answered HTTP {error.status_code}{detail}. Check QDRANT_URL and the server's log."
    if isinstance(error, json.JSONDecodeError):
        return "did not answer in JSON. Check that QDRANT_URL is the address of its API."
    return ""
