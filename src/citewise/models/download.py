"""Download a model's files from a Hugging Face endpoint.

huggingface_hub starts an interrupted file again from nothing, so the transfer is done here.
"""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from citewise.core.errors import ModelError
from citewise.core.network import failure_of, http_client
from citewise.core.progress import Progress, Update
from citewise.core.settings import without_secrets
from citewise.models.checkpoint import OPTIONAL_FILES, REQUIRED_FILES, WEIGHTS

_TIMEOUT_SECONDS = 30
_ATTEMPTS = 3
_MOST_REDIRECTS = 5
_SHA256 = re.compile(r"[0-9a-f]{64}")


def download(name: str, endpoint: str, folder: Path, progress: Progress) -> None:
    """Fill `folder` with the model's files, going on from what an earlier try left there."""
    # Imported late: a model that is already in the cache needs none of it.
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    revision = "main"

    def show(done: int, total: int) -> None:
        progress(Update(f"Downloading {name}", done, total, "bytes"))

    try:
        for file in (*OPTIONAL_FILES, *REQUIRED_FILES):
            url = hf_hub_url(name, file, revision=revision, endpoint=endpoint)
            headers = build_hf_headers() | {"Accept-Encoding": "identity"}
            remote = _describe(url, headers)
            if remote.status_code == httpx.codes.NOT_FOUND and file in OPTIONAL_FILES:
                continue
            if remote.is_error:
                raise OSError(f"HTTP {remote.status_code} for {file}")
            revision = remote.headers.get("x-repo-commit", revision)
            transfer = _Transfer(url, headers, folder / file, *_etag_and_size(remote))
            transfer.run(show if file == WEIGHTS else lambda done, total: None)
    except (OSError, ValueError, httpx.HTTPError) as error:
        raise ModelError(
            f"Could not download {name} from {without_secrets(endpoint)}: "
            f"{failure_of(error)}. "
            "Check the name and run the command again to resume; or set HF_ENDPOINT to a mirror, "
            "such as https://hf-mirror.com; or copy the model into a local folder and set "
            "CITEWISE_EMBEDDER or CITEWISE_RERANKER to that folder."
        ) from error


def _describe(url: str, headers: dict[str, str]) -> httpx.Response:
    """The Hub describes a large file in its redirect to storage, so that one is not followed."""
    with http_client(timeout=_TIMEOUT_SECONDS) as client:
        reply = client.head(url, headers=headers)
        for _ in range(_MOST_REDIRECTS):
            if reply.next_request is None or "x-linked-etag" in reply.headers:
                break
            reply = client.send(reply.next_request)
    return reply


def _etag_and_size(reply: httpx.Response) -> tuple[str, int | None]:
    etag = reply.headers.get("x-linked-etag") or reply.headers.get("etag", "")
    own_size = None if reply.is_redirect else reply.headers.get("content-length")
    size = reply.headers.get("x-linked-size") or own_size
    return etag.removeprefix("W/").strip('"'), int(size) if size else None


class _Transfer:
    """One file. Its partial copy is named by the ETag, so two versions are never spliced."""

    def __init__(
        self, url: str, headers: dict[str, str], target: Path, etag: str | None, size: int | None
    ) -> None:
        self._url, self._headers, self._target = url, headers, target
        self._etag, self._size = etag or "", size
        version = hashlib.sha256(self._etag.encode()).hexdigest()[:12]
        self._partial = target.with_name(f"{target.name}.{version}.part")

    def run(self, show: Callable[[int, int], None]) -> None:
        self._target.parent.mkdir(parents=True, exist_ok=True)
        if self._target.exists() and self._is_checked_by_hash() and self._is_whole(self._target):
            return
        broke_off = retry_if_exception_type(httpx.TransportError)
        Retrying(retry=broke_off, stop=stop_after_attempt(_ATTEMPTS), reraise=True)(
            self._append, show
        )
        if not self._is_whole(self._partial):
            self._partial.unlink()
            raise OSError(f"{self._target.name} arrived damaged")
        self._partial.replace(self._target)

    def _append(self, show: Callable[[int, int], None]) -> None:
        done = self._partial.stat().st_size if self._partial.exists() else 0
        if done and self._size is not None and done >= self._size:
            return
        headers = self._headers | ({"Range": f"bytes={done}-"} if done else {})
        with (
            http_client(follow_redirects=True, timeout=_TIMEOUT_SECONDS) as client,
            client.stream("GET", self._url, headers=headers) as response,
        ):
            if response.is_error:
                raise OSError(f"HTTP {response.status_code} for {self._target.name}")
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                done = 0
            with self._partial.open("ab" if done else "wb") as file:
                for piece in response.iter_bytes():
                    done += file.write(piece)
                    show(done, self._size or done + 1)

    def _is_checked_by_hash(self) -> bool:
        """The Hub's ETag for a large file is its SHA-256."""
        return _SHA256.fullmatch(self._etag) is not None

    def _is_whole(self, path: Path) -> bool:
        if not self._is_checked_by_hash():
            return True
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self._etag
