"""Dense vectors from an OpenAI-compatible server."""

import hashlib
import json
from typing import Any, NamedTuple

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from citewise.core.errors import ModelError
from citewise.core.network import retry_after
from citewise.core.settings import Settings, revealed, without_secrets
from citewise.language.sizes import estimate_tokens
from citewise.models.embedder import chosen_prefixes, family_prefixes
from citewise.models.failures import RefusedError, cause_of, may_pass, post_json

_BATCH = 10  # DashScope refuses more.
_WINDOW = 480


class _Patience(NamedTuple):
    attempts: int
    longest_wait: float

    def allows(self, error: BaseException) -> bool:
        is_passing = isinstance(error, RefusedError | httpx.TransportError) and may_pass(error)
        return is_passing and _wait_asked_for(error) <= self.longest_wait


# Someone is waiting for a question. A bulk embedding meets a rate limit as a matter of course.
_FOR_A_QUESTION, _FOR_DOCUMENTS = _Patience(3, 5), _Patience(5, 120)


def _wait_asked_for(error: BaseException | None) -> float:
    return (retry_after(error.response.headers) or 0) if isinstance(error, RefusedError) else 0


def _pause(attempt: RetryCallState) -> float:
    error = attempt.outcome.exception() if attempt.outcome else None
    return max(_wait_asked_for(error), attempt.attempt_number / 2)


class RemoteEmbedder:
    def __init__(self, settings: Settings, url: str) -> None:
        self.name, self._settings, self._url = settings.embedder, settings, url
        self._prefixes = chosen_prefixes(settings, family_prefixes(self.name))

    @property
    def fingerprint(self) -> str:
        size = self._settings.embedder_extra_body.get("dimensions")
        recipe = ["remote", self.name, *self._prefixes, *([size] if size else [])]
        return hashlib.sha256(json.dumps(recipe).encode()).hexdigest()

    @property
    def dimensions(self) -> int:
        return len(self.embed_query("citewise"))

    @property
    def max_passage_tokens(self) -> int:
        return _WINDOW

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embed([self._prefixes[1] + text for text in texts], _FOR_DOCUMENTS)

    def embed_query(self, text: str) -> list[float]:
        return self._embed([self._prefixes[0] + text], _FOR_A_QUESTION)[0]

    def _embed(self, texts: list[str], patience: _Patience) -> list[list[float]]:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return [vector for batch in batches for vector in self._embed_batch(batch, patience)]

    def _request(self, texts: list[str], patience: _Patience) -> list[dict[str, Any]]:
        settings, url = self._settings, f"{self._url.rstrip('/')}/embeddings"
        body = {"model": self.name, "input": texts, "encoding_format": "float"}
        body = {k: v for k, v in (body | settings.embedder_extra_body).items() if v is not None}
        key = revealed(settings.embedder_api_key)
        retrying = Retrying(
            retry=retry_if_exception(patience.allows),
            stop=stop_after_attempt(patience.attempts),
            wait=_pause,
            reraise=True,
        )
        return list(retrying(post_json, url, key, body, settings.model_timeout)["data"])

    def _embed_batch(self, texts: list[str], patience: _Patience) -> list[list[float]]:
        try:
            rows = sorted(self._request(texts, patience), key=lambda row: row.get("index") or 0)
            vectors = [list(map(float, row["embedding"])) for row in rows]
        except (RefusedError, httpx.HTTPError) as error:
            cause = cause_of(error, revealed(self._settings.embedder_api_key)).text()
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "its reply held no vectors"
        else:
            if len(vectors) == len(texts) and all(vectors):
                return vectors
            cause = "its reply held too few vectors"
        raise ModelError(
            f"The embedder {self.name} at {without_secrets(self._url)} failed: {cause}. "
            "Check CITEWISE_EMBEDDER, CITEWISE_EMBEDDER_URL and CITEWISE_EMBEDDER_API_KEY."
        )
