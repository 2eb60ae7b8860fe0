"""Bring the index in line with a web page, or with the pages under an address."""

import asyncio
import hashlib
from collections import deque
from contextlib import suppress

import httpx
from w3lib.encoding import html_to_unicode

from citewise.client.uploading import Upload
from citewise.client.web.addresses import Bounds, links_in, may_be_a_document, place_of
from citewise.client.web.fetching import (
    Fetched,
    Fetcher,
    GoneError,
    NotFetchedError,
    OutOfBoundsError,
)
from citewise.errors import ServerError, UsageError
from citewise.library.report import DocumentInfo, IngestReport
from citewise.network import async_http_client
from citewise.progress import Progress, Update
from citewise.settings import is_web_address

_LONGEST_ADDRESS = 900
_FAILURES_IN_AN_OUTAGE = 10


class Crawl:
    def __init__(self, address: str, follows_links: bool, max_pages: int, delay: float) -> None:
        if max_pages < 1 or not 0 <= delay < float("inf"):
            raise UsageError("Give at least one page, and a delay of zero seconds or more.")
        self._start = _checked(address)
        self._bounds = Bounds(self._start)
        self._follows_links, self._max_pages, self._delay = follows_links, max_pages, delay
        self._report, self._known = IngestReport(), dict[str, DocumentInfo]()
        self._waiting, self._seen = deque([self._start]), {self._start}
        self._contents: set[str] = set()
        self._present: set[tuple[str, str]] = set()
        self._absent: list[str] = []

    async def run(
        self, documents: list[DocumentInfo], upload: Upload, progress: Progress
    ) -> tuple[IngestReport, list[str]]:
        """What was sent, and the ids of the documents that the site says are gone."""
        self._known = {document.url: document for document in documents if document.url}
        for url in self._known if self._follows_links else ():  # Linked to or not.
            self._add(httpx.URL(url))
        async with async_http_client() as http:
            fetcher = Fetcher(http, self._delay)
            try:
                await fetcher.read_robots(self._start, self._bounds.is_on_site)
                await self._visit(self._waiting.popleft(), fetcher, upload)
            except NotFetchedError as error:
                is_known = str(self._start) in self._known and not self._follows_links
                if not (isinstance(error, GoneError) and is_known):
                    kind = (
                        UsageError
                        if isinstance(error, GoneError | OutOfBoundsError)
                        else ServerError
                    )
                    raise kind(f"Cannot ingest {self._start}: {error}.") from None
                self._absent.append(str(self._start))
            await self._visit_the_rest(fetcher, upload, progress)
        gone = (self._known[url] for url in self._absent if url in self._known)
        return self._report, [d.id for d in gone if (d.root, d.source) not in self._present]

    async def _visit_the_rest(self, fetcher: Fetcher, upload: Upload, progress: Progress) -> None:
        done, failures = 1, 0
        while self._waiting and done < self._max_pages and failures < _FAILURES_IN_AN_OUTAGE:
            total = min(self._max_pages, done + len(self._waiting))
            progress(Update("Fetching", done, total, "pages"))
            url, done = self._waiting.popleft(), done + 1
            try:
                await self._visit(url, fetcher, upload)
                failures = 0
            except GoneError:
                self._report += IngestReport(passed_over={"not found": 1})
                self._absent.append(str(url))
            except OutOfBoundsError as error:
                reason = "forbidden by robots.txt" if "robots" in str(error) else "redirected away"
                self._report += IngestReport(passed_over={reason: 1})
            except NotFetchedError as error:
                failures += 1
                self._report.note_failure(str(url), str(error), str(url) in self._known)
        progress(Update("Fetching", done, done, "pages"))
        if self._waiting:
            cause = "raise --max-pages" if done == self._max_pages else "the site keeps failing"
            left = f"at least {len(self._waiting):,} pages were not fetched; {cause}"
            self._report.note_warnings(str(self._start), [left])

    async def _visit(self, url: httpx.URL, fetcher: Fetcher, upload: Upload) -> None:
        old = self._known.get(str(url))
        # A crawl needs a page's links even if it has not changed, so its hash decides.
        needs_links = self._follows_links and old and old.source.endswith(".html")
        etag = old.etag if old and not old.outdated and not needs_links else None
        inside = self._bounds.holds if self._follows_links else self._bounds.is_on_site
        page = await fetcher.get(url, inside, etag)
        if page.data is None:
            self._report.unchanged += 1
            return
        if page.url != url:
            self._absent.append(str(url))
            self._seen.add(page.url)
        root, source = place_of(page.url, page.headers.get("content-type", ""))
        data = _with_known_encoding(page) if source.endswith(".html") else page.data
        revision = hashlib.sha256(data).hexdigest()
        is_a_copy = revision in self._contents and str(page.url) not in self._known
        if is_a_copy or (root, source) in self._present:  # As in a loop of links.
            return
        self._contents.add(revision)
        self._present.add((root, source))
        place = {"root": root, "source": source, "url": str(page.url)}
        place |= {"etag": tag} if 0 < len(tag := page.headers.get("etag", "")) < 1000 else {}
        self._report += await upload(place, data)
        if self._follows_links and source.endswith(".html"):
            for link in await asyncio.to_thread(list, links_in(data, page.url)):
                self._add(link)

    def _add(self, url: httpx.URL) -> None:
        is_wanted = url not in self._seen and len(str(url)) <= _LONGEST_ADDRESS
        if is_wanted and self._bounds.holds(url) and may_be_a_document(url):
            self._seen.add(url)
            self._waiting.append(url)


def _checked(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(address)
        if url.userinfo:
            raise UsageError("A password in the address would be shown in citations. Leave it out.")
        if is_web_address(address) and len(str(url)) <= _LONGEST_ADDRESS:
            return url.copy_with(fragment=None, raw_path=url.raw_path)
    raise UsageError(
        f"{address[:100]} is not a web address. Give one as in https://example.org/docs/."
    )


def _with_known_encoding(page: Fetched) -> bytes:
    """A site may name the encoding in a header alone. A byte-order mark keeps it with the page."""
    data = page.data or b""
    with suppress(LookupError, UnicodeError):
        if page.charset and not data.isascii():
            return html_to_unicode(page.headers["content-type"], data)[1].encode("utf-8-sig")
    return data
