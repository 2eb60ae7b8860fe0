"""Dense vectors from an OpenAI-compatible server."""

import hashlib
import json
from functools import cached_property

from langchain_openai import OpenAIEmbeddings
from pydantic import SecretStr

from citewise.errors import ModelError
from citewise.models.failures import cause_of
from citewise.settings import Settings, revealed, without_secrets
from citewise.text.tokens import estimate_tokens

_BATCH = 10  # DashScope refuses more.
_WINDOW = 480


class RemoteEmbedder:
    def __init__(self, settings: Settings, url: str) -> None:
        self.name, self._settings, self._url = settings.embedder, settings, url
        self._prefixes = settings.query_prefix or "", settings.passage_prefix or ""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(
            json.dumps(["remote", self.name, *self._prefixes]).encode()
        ).hexdigest()

    @property
    def dimensions(self) -> int:
        return len(self.embed_query("citewise"))

    @property
    def max_passage_tokens(self) -> int:
        return _WINDOW

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embed([self._prefixes[1] + text for text in texts])

    def embed_query(self, text: str) -> list[float]:
        return self._embed([self._prefixes[0] + text])[0]

    @cached_property
    def _client(self) -> OpenAIEmbeddings:
        return OpenAIEmbeddings(
            model=self.name,
            base_url=self._url,
            # Left unset, the chat provider's OPENAI_API_KEY would be sent to this address.
            api_key=self._settings.embedder_api_key or SecretStr("none"),
            chunk_size=_BATCH,
            check_embedding_ctx_length=False,  # It would download a tokenizer and send token ids.
            timeout=self._settings.model_timeout,
            model_kwargs={"encoding_format": "float"},
        )

    def _embed(self, texts: list[str]) -> list[list[float]]:
        try:
            vectors = self._client.embed_documents(texts)
        except Exception as error:  # noqa: BLE001 - An empty 200 fails anywhere in the client.
            cause = cause_of(error, revealed(self._settings.embedder_api_key))
        else:
            if len(vectors) == len(texts) and all(vectors):
                return vectors
            cause = "its reply held too few vectors"
        raise ModelError(
            f"The embedder {self.name} at {without_secrets(self._url)} failed: {cause}. "
            "Check CITEWISE_EMBEDDER, CITEWISE_EMBEDDER_URL and CITEWISE_EMBEDDER_API_KEY."
        )
