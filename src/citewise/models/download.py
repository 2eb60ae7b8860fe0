"""Download a model's files from a Hugging Face endpoint.

huggingface_hub starts an interrupted file again from nothing, so the transfer is done here.
"""

import errno
import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from citewise.core.errors import ModelError
from citewise.core.network import failure_of, http_client
from citewise.core.progress import Progress, Update
from citewise.core.settings import without_secrets
from citewise.models.checkpoint import OPTIONAL_FILES, REQUIRED_FILES, WEIGHTS
from citewise.models.pins import pin_of

_TIMEOUT_SECONDS = 30
_ATTEMPTS = 3
_MOST_REDIRECTS = 5
_GGUF_NAME = re.compile(
    r"(?P<model>\w[\w.-]*/\w[\w.-]*)(?::(?P<size>\w+)|/(?P<file>[\w./-]+\.gguf))?", re.ASCII
)
_SHA256 = re.compile(r"[0-9a-f]{64}")


def download(name: str, endpoint: str, folder: Path, progress: Progress) -> None:
    """Fill `folder` with the model's files, going on from what an earlier try left there."""
    # Imported late: a model that is already in the cache needs none of it.
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    revision, weights_sha256 = pin_of(name)

    def show(done: int, total: int) -> None:
        progress(Update(f"Downloading {name}", done, total, "bytes"))

    with _explained(name, endpoint):
        for file in (*OPTIONAL_FILES, *REQUIRED_FILES):
            url = hf_hub_url(name, file, revision=revision, endpoint=endpoint)
            headers = build_hf_headers() | {"Accept-Encoding": "identity"}
            remote = _describe(url, headers)
            if remote.status_code == httpx.codes.NOT_FOUND and file in OPTIONAL_FILES:
                continue
            if remote.is_error:
                raise OSError(f"HTTP {remote.status_code} for {file}")
            if revision == "main":  # So that all the files are of one version.
                revision = remote.headers.get("x-repo-commit", revision)
            etag, size = _etag_and_size(remote)
            if file == WEIGHTS and weights_sha256:
                if _SHA256.fullmatch(etag) and etag != weights_sha256:
                    raise OSError(f"its {file} is not the version that citewise was tested with")
                etag = weights_sha256
            transfer = _Transfer(url, headers, folder / file, etag, size)
            transfer.run(show if file == WEIGHTS else lambda done, total: None)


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
        self._url, self._headers, self.target = url, headers, target
        self._etag, self._size = etag or "", size
        version = hashlib.sha256(self._etag.encode()).hexdigest()[:12]
        self._partial = target.with_name(f"{target.name}.{version}.part")

    def run(self, show: Callable[[int, int], None]) -> None:
        self.target.parent.mkdir(parents=True, exist_ok=True)
        if self.target.exists() and self._is_checked_by_hash() and self._is_whole(self.target):
            return
        broke_off = retry_if_exception_type(httpx.TransportError)
        Retrying(retry=broke_off, stop=stop_after_attempt(_ATTEMPTS), reraise=True)(
            self._append, show
        )
        if not self._is_whole(self._partial):
            self._partial.unlink()
            raise OSError(f"{self.target.name} arrived damaged")
        self._partial.replace(self.target)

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
                raise OSError(f"HTTP {response.status_code} for {self.target.name}")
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


@dataclass(frozen=True)
class RemoteFile:
    """One large file of a model."""

    name: str
    size: int
    _transfer: _Transfer

    @classmethod
    def find(cls, name: str, endpoint: str, folder: Path) -> "RemoteFile":
        """`name` is owner/model/file.gguf; or owner/model, with any size after it, as in :Q8_0."""
        from huggingface_hub import hf_hub_url
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        if not (parts := _GGUF_NAME.fullmatch(name)) or ".." in name:
            raise ModelError(f"{name} is neither a file nor a name such as owner/model:Q4_K_M.")
        with _explained(name, endpoint):
            file = parts["file"] or _file_in(
                parts["model"], parts["size"] or "Q4_K_M", endpoint, headers
            )
            url = hf_hub_url(parts["model"], file, endpoint=endpoint)
            if (remote := _describe(url, headers)).is_error:
                raise OSError(f"HTTP {remote.status_code} for {file}")
        etag, size = _etag_and_size(remote)
        target = folder / parts["model"].replace("/", "--") / PurePosixPath(file).name
        return cls(name, size or 0, _Transfer(url, headers, target, etag, size))

    @property
    def path(self) -> Path:
        return self._transfer.target

    def fetch(self, endpoint: str, progress: Progress) -> None:
        folder = self.path.parent
        with _explained(self.name, endpoint):
            folder.mkdir(parents=True, exist_ok=True)
            there = sum(each.stat().st_size for each in folder.glob(f"{self.path.name}*"))
            if (free := shutil.disk_usage(folder).free) < self.size - there:
                raise ModelError(
                    f"{self.name} needs {self.size / 1e9:.1f} GB in {folder}, and "
                    f"{free / 1e9:.1f} GB is free. Free some space, or set CITEWISE_CACHE to a "
                    "folder on another disk."
                )
            task = f"Downloading {self.path.name}"
            self._transfer.run(lambda done, total: progress(Update(task, done, total, "bytes")))


def _file_in(model: str, size: str, endpoint: str, headers: dict[str, str]) -> str:
    with http_client(follow_redirects=True, timeout=_TIMEOUT_SECONDS) as client:
        listed = client.get(f"{endpoint}/api/models/{model}", headers=headers).raise_for_status()
    files = [str(each.get("rfilename")) for each in listed.json().get("siblings", [])]
    found = [file for file in files if file.lower().endswith(f"{size.lower()}.gguf")]
    if not found:
        others = ", ".join(file for file in files if file.endswith(".gguf")) or "none"
        raise OSError(f"it has no {size} file (its GGUF files: {others})")
    return min(found, key=len)


@contextmanager
def _explained(name: str, endpoint: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, httpx.HTTPError) as error:
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise ModelError(
                f"The disk filled up while {name} was downloading. Free some space, or set "
                "CITEWISE_CACHE to a folder on another disk, and run the command again to resume."
            ) from error
        raise ModelError(
            f"Could not download {name} from {without_secrets(endpoint)}: {failure_of(error)}. "
            "Check the name and run the command again to resume; or set HF_ENDPOINT to a mirror, "
            "such as https://hf-mirror.com; or copy the model to this machine, and give its path "
            "to `--model`, CITEWISE_EMBEDDER or CITEWISE_RERANKER."
        ) from error
