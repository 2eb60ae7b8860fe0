"""Bring the index in line with a web page, or with the pages under an address."""

import asyncio
import hashlib
from collections import deque
from contextlib import suppress

import httpx
from w3lib.encoding import read_bom

from citewise.core.errors import ServerError, UnreadableFileError, UsageError
from citewise.core.messages import notice
from citewise.core.network import async_http_client
from citewise.core.progress import Progress, Update
from citewise.core.report import DocumentInfo, IngestReport
from citewise.core.settings import is_web_address
from citewise.documents.decoding import decode
from citewise.sources.addresses import (
    Bounds,
    asks_for_a_password,
    links_in,
    may_be_a_document,
    place_of,
)
from citewise.sources.fetching import (
    ComeBackLaterError,
    Fetched,
    Fetcher,
    GoneError,
    NotFetchedError,
    OutOfBoundsError,
    RefusedError,
)
from citewise.sources.uploading import Upload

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
        self._stored: set[str] = set()
        self._absent: list[str] = []
        # By path: each page that temporary redirects led to, and the addresses that led there.
        self._diversions: dict[str, tuple[Fetched, list[httpx.URL]]] = {}
        self._stand_ins: set[str] = set()  # The paths of login and maintenance pages.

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
        await self._settle_diversions(upload)
        gone = (self._known[url] for url in self._absent if url in self._known)
        return self._report, [d.id for d in gone if (d.root, d.source) not in self._present]

    async def _visit_the_rest(self, fetcher: Fetcher, upload: Upload, progress: Progress) -> None:
        done, failures, cause = 1, 0, ""
        while self._waiting and done < self._max_pages and not cause:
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
                self._report.note_failure(str(url), error.notice, str(url) in self._known)
                failures = 0 if isinstance(error, RefusedError) else failures + 1
                if isinstance(error, ComeBackLaterError):
                    cause = str(error)
                elif failures == _FAILURES_IN_AN_OUTAGE:
                    cause = "the site keeps failing"
        progress(Update("Fetching", done, done, "pages"))
        if self._waiting:
            cause = cause or "raise --max-pages"
            left = f"at least {len(self._waiting):,} pages were not fetched; {cause}"
            self._report.note_warnings(str(self._start), [notice("", left)])

    async def _visit(self, url: httpx.URL, fetcher: Fetcher, upload: Upload) -> None:
        old = self._known.get(str(url))
        # A crawl needs a page's links even if it has not changed, so its hash decides.
        needs_links = self._follows_links and old and old.source.endswith(".html")
        etag = old.etag if old and not old.outdated and not needs_links else None
        inside = self._bounds.holds if self._follows_links else self._bounds.is_on_site
        page = await fetcher.get(url, inside, etag)
        if page.data is None:
            self._report.unchanged += 1
        elif page.diverted_from:
            await self._set_aside(url, page)
        elif await self._store(page, upload) and page.url != url:
            self._absent.append(str(url))  # It has moved for good.

    async def _set_aside(self, asked: httpx.URL, page: Fetched) -> None:
        """A temporary redirect may lead to the page itself, or to a login or maintenance page."""
        is_known = any(str(each) in self._known for each in page.diverted_from)
        if is_known or await asyncio.to_thread(asks_for_a_password, page.data or b""):
            self._stand_ins.add(page.url.path)
            raise RefusedError(_diverted(page.url))
        self._diversions.setdefault(page.url.path, (page, []))[1].append(asked)
        await self._follow_links(page)

    async def _settle_diversions(self, upload: Upload) -> None:
        """A page that several addresses were sent to is none of them."""
        for path, (page, asked) in self._diversions.items():
            if path not in self._stand_ins and (len(asked) == 1 or self._start in asked):
                await self._store(page, upload)
            elif str(page.url) not in self._stored:
                for url in asked:
                    self._report.note_failure(str(url), notice("", _diverted(page.url)), False)

    async def _store(self, page: Fetched, upload: Upload) -> bool:
        """Returns whether the index now has it."""
        self._seen.add(page.url)
        root, source = place_of(page.url, page.headers.get("content-type", ""))
        data = _with_known_encoding(page) if source.endswith(".html") else page.data or b""
        revision = hashlib.sha256(data).hexdigest()
        is_a_copy = revision in self._contents and str(page.url) not in self._known
        if is_a_copy or (root, source) in self._present:  # As in a loop of links.
            return True
        self._contents.add(revision)
        self._present.add((root, source))
        self._stored.add(str(page.url))
        place = {"root": root, "source": source, "url": str(page.url)}
        place |= {"etag": tag} if 0 < len(tag := page.headers.get("etag", "")) < 1000 else {}
        self._report += (sent := await upload(place, data))
        await self._follow_links(page)
        return not sent.failed

    async def _follow_links(self, page: Fetched) -> None:
        _, source = place_of(page.url, page.headers.get("content-type", ""))
        if self._follows_links and source.endswith(".html"):
            links = links_in(_with_known_encoding(page), page.url)
            for link in await asyncio.to_thread(list, links):
                self._add(link)

    def _add(self, url: httpx.URL) -> None:
        is_wanted = url not in self._seen and len(str(url)) <= _LONGEST_ADDRESS
        if is_wanted and self._bounds.holds(url) and may_be_a_document(url):
            self._seen.add(url)
            self._waiting.append(url)


def _diverted(target: httpx.URL) -> str:
    return f"it redirects for now to {target}, which may be a login or maintenance page"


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
    with suppress(UnreadableFileError):
        if page.charset and not data.isascii() and not read_bom(data)[0]:
            return decode(data, page.charset).encode("utf-8-sig")
    return data
