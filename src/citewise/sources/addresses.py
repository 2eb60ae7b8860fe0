"""Which addresses belong to a crawl, and what a fetched document is called."""

import mimetypes
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

import httpx
from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer

_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/markdown": ".md",
    "text/plain": ".txt",
}
_OFFICE = (".docx", ".xlsx", ".pptx")


class Bounds:
    """One site, under the folder of the address that was given."""

    def __init__(self, start: httpx.URL) -> None:
        self._start, path = start, PurePosixPath(start.path)
        names_a_file = _is_a_file_name(path.name) and not start.path.endswith("/")
        self._folder = path.parent if names_a_file else path

    def is_on_site(self, url: httpx.URL) -> bool:
        """It may move on to https, and gain or lose its "www."."""
        hosts = {each.host.removeprefix("www.") for each in (url, self._start)}
        is_as_safe = url.scheme in ("https", self._start.scheme)
        return len(hosts) == 1 and url.port == self._start.port and is_as_safe

    def holds(self, url: httpx.URL) -> bool:
        path = PurePosixPath(url.path)
        return self.is_on_site(url) and path.is_relative_to(self._folder) and ".." not in path.parts


def may_be_a_document(url: httpx.URL) -> bool:
    suffix = PurePosixPath(url.path).suffix.lower()
    kind = mimetypes.types_map.get(suffix)
    return kind is None or suffix in (*_SUFFIXES.values(), ".htm", ".xhtml", *_OFFICE)


def place_of(url: httpx.URL, content_type: str) -> tuple[str, str]:
    """A root and a source. The source ends as a file of its kind would."""
    parts = [part for part in url.path.split("/") if part not in ("", ".", "..")]
    name = "/".join([*parts, "index"] if url.path.endswith("/") else parts)
    if url.query:
        name += "?" + url.query.decode("ascii").replace("/", "%2F")
    suffix = _SUFFIXES.get(content_type.partition(";")[0].strip().lower(), "")
    is_named = name.lower().endswith(suffix) or (
        suffix == ".txt" and name.endswith((".md", ".rst"))
    )
    return f"{url.scheme}://{url.netloc.decode('ascii')}", name if is_named else name + suffix


def links_in(page: bytes, url: httpx.URL) -> Iterator[httpx.URL]:
    tags = SoupStrainer(["a", "base", "frame", "iframe"])
    for tag in BeautifulSoup(page, "lxml", parse_only=tags).find_all(True):
        with suppress(httpx.InvalidURL, ValueError):
            target = url.join(str(tag.get("href") or tag.get("src") or "").strip())
            if tag.name == "base":
                url = target
            elif not target.userinfo:
                yield target.copy_with(fragment=None)


def asks_for_a_password(page: bytes) -> bool:
    fields = BeautifulSoup(page, "lxml", parse_only=SoupStrainer("input")).find_all(True)
    return any(str(field.get("type")).lower() == "password" for field in fields)


def _is_a_file_name(name: str) -> bool:
    """The 3.12 of /docs/3.12 is a folder."""
    return PurePosixPath(name).suffix[1:].isalpha()
