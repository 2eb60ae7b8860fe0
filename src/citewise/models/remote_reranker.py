"""A reranker behind the `/rerank` route that llama.cpp, vLLM, Jina and SiliconFlow share."""

import logging
import math
import time
from collections.abc import Sequence

import httpx

from citewise.core.messages import Notice, notice
from citewise.core.settings import DEFAULT_RERANKER, Settings, revealed, without_secrets
from citewise.models.failures import RefusedError, cause_of, post_json
from citewise.models.reranker import Reranker
from citewise.models.scales import RERANKER_MEANS, Scale

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = _REST_SECONDS = 30
_REMEMBERED_PAIRS = 2048
_SUREST = 10.0  # The local model's logits reach about this far, and the grade was fitted on them.


class RemoteReranker:
    """While the server is down, `local` does its work and `outage` says why."""

    def __init__(self, settings: Settings, url: str, local: Reranker) -> None:
        address = httpx.URL(url)
        path = address.path.rstrip("/")
        self._url = url if "/rerank" in path else str(address.copy_with(path=f"{path}/rerank"))
        self._key, self._local = revealed(settings.reranker_api_key), local
        self._model = {} if settings.reranker == DEFAULT_RERANKER else {"model": settings.reranker}
        self._recent: dict[tuple[str, str], float] = {}
        self._scale: Scale | None = None
        self._down_until = 0.0
        self.outage: Notice | None = None

    def logits(self, question: str, texts: Sequence[str]) -> list[float]:
        if time.monotonic() >= self._down_until:
            try:
                logits, self.outage = self._remembered(question, texts), None
                return logits
            except (RefusedError, httpx.HTTPError) as error:
                self._rest(cause_of(error, self._key))
            except (ValueError, LookupError, TypeError):
                self._rest(notice("reply_lacks_scores"))
        return self._local.logits(question, texts)

    def _rest(self, cause: Notice) -> None:
        self._down_until = time.monotonic() + _REST_SECONDS
        self.outage = notice("reranker_down", cause)
        logger.warning("%s Check %s.", self.outage, without_secrets(self._url))

    def _remembered(self, question: str, texts: Sequence[str]) -> list[float]:
        if len(self._recent) > _REMEMBERED_PAIRS:
            self._recent = {}
        known = self._recent
        if fresh := [text for text in dict.fromkeys(texts) if (question, text) not in known]:
            known.update(
                zip(((question, t) for t in fresh), self._ask(question, fresh), strict=False)
            )
        return [known[question, text] for text in texts]

    def _ask(self, question: str, texts: list[str]) -> list[float]:
        self._scale = self._scale or Scale.measured(self._scores, RERANKER_MEANS)
        logits = map(self._scale, self._scores(question, texts))
        return [max(-_SUREST, min(_SUREST, logit)) for logit in logits]

    def _scores(self, question: str, documents: list[str]) -> list[float]:
        """Servers give logits, probabilities or cosines, and do not say which."""
        body = {**self._model, "query": question, "documents": documents, "top_n": len(documents)}
        results = post_json(self._url, self._key, body, _TIMEOUT_SECONDS)["results"]
        by_index = {each["index"]: float(each["relevance_score"]) for each in results}
        scores = [by_index[index] for index in range(len(documents))]
        if not all(map(math.isfinite, scores)):
            raise ValueError
        return scores
