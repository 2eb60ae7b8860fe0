"""Fetch from one site politely: by its robots.txt, slowly, and within limits."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

import httpx
from protego import Protego

from citewise.core.errors import CitewiseError
from citewise.core.messages import notice
from citewise.core.network import failure_of, retry_after

MAX_BYTES = 50_000_000
MAX_SECONDS = 60.0
LONGEST_PAUSE_SECONDS = 120

_AGENT = "citewise"
_MOST_REDIRECTS = 10
_LONGEST_DELAY = 60
_TRIES_WHEN_BUSY = 3
_FOR_GOOD = (httpx.codes.MOVED_PERMANENTLY, httpx.codes.PERMANENT_REDIRECT)

IsInBounds = Callable[[httpx.URL], bool]


class NotFetchedError(CitewiseError):
    """The reason is a clause about the page."""


class OutOfBoundsError(NotFetchedError):
    """Nothing is wrong, but the page is not ours to fetch."""


class RefusedError(NotFetchedError):
    """The site works, and will not give this page, as when it wants a login."""


class GoneError(NotFetchedError):
    """The site says that there is no such page."""


class ComeBackLaterError(NotFetchedError):
    """The site asks for a longer pause than is worth waiting for."""


@dataclass(frozen=True)
class Fetched:
    url: httpx.URL  # After redirects.
    headers: httpx.Headers
    charset: str | None
    data: bytes | None  # None if it has not changed.
    # The addresses that led here, if a temporary redirect was among them. Each may still be a page.
    diverted_from: tuple[httpx.URL, ...] = ()


class Fetcher:
    def __init__(self, http: httpx.AsyncClient, delay: float) -> None:
        self._http, self._delay = http, delay
        self._last = self._busy_until = float("-inf")
        self._robots: dict[httpx.URL, Protego] = {}
        http.headers["User-Agent"] = f"{_AGENT}/{version('citewise')}"

    async def get(self, url: httpx.URL, is_in_bounds: IsInBounds, etag: str | None) -> Fetched:
        return await self._follow(url, is_in_bounds, etag, obeys_robots=True)

    async def _rules_for(self, url: httpx.URL) -> Protego:
        """As RFC 9309 says: without the file all is allowed, and during an outage nothing is."""
        file = url.join("/robots.txt")
        if file not in self._robots:
            try:  # It may redirect to another host, and still holds for this one.
                found = await self._follow(file, _is_on_the_web, None, obeys_robots=False)
                text = (found.data or b"").decode("utf-8-sig", errors="replace")
            except (GoneError, RefusedError, OutOfBoundsError):
                text = ""
            except NotFetchedError as error:
                raise type(error)(f"{error}, when asked for its robots.txt") from None
            rules = self._robots[file] = Protego.parse(text)
            self._delay = max(self._delay, min(rules.crawl_delay(_AGENT) or 0, _LONGEST_DELAY))
        return self._robots[file]

    async def _follow(
        self, url: httpx.URL, is_in_bounds: IsInBounds, etag: str | None, obeys_robots: bool
    ) -> Fetched:
        route: list[httpx.URL] = []
        is_temporary = False
        for _ in range(_MOST_REDIRECTS):
            if obeys_robots and not (await self._rules_for(url)).can_fetch(str(url), _AGENT):
                raise OutOfBoundsError("the site's robots.txt forbids it")
            reply, data = await self._patiently(url, etag)
            if not reply.has_redirect_location:
                diverted_from = tuple(route) if is_temporary and url not in route else ()
                _check_status(reply, is_diverted=bool(diverted_from))
                data_if_new = None if reply.status_code == httpx.codes.NOT_MODIFIED else data
                return Fetched(
                    url, reply.headers, reply.charset_encoding, data_if_new, diverted_from
                )
            route.append(url)
            is_temporary = is_temporary or reply.status_code not in _FOR_GOOD
            try:
                url = url.join(reply.headers["location"]).copy_with(fragment=None)
            except httpx.InvalidURL:
                raise NotFetchedError("it redirects to something that is no address") from None
            if not is_in_bounds(url):
                raise OutOfBoundsError(f"it redirects to {url}; ingest that address if you mean it")
        raise NotFetchedError("it redirects in a loop")

    async def _patiently(self, url: httpx.URL, etag: str | None) -> tuple[httpx.Response, bytes]:
        """After the delay between requests, and after any pause that the site has asked for."""
        for _ in range(_TRIES_WHEN_BUSY):
            start = max(self._last + self._delay, self._busy_until)
            await asyncio.sleep(max(0, start - time.monotonic()))
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    reply, data = await self._request(url, etag)
            except (TimeoutError, httpx.TimeoutException):
                raise NotFetchedError(f"it took over {MAX_SECONDS:.0f} seconds") from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise NotFetchedError(f"it cannot be reached ({failure_of(error)})") from None
            finally:
                self._last = time.monotonic()
            pause = None if reply.is_success else retry_after(reply.headers)
            if pause is None:
                break
            if pause > LONGEST_PAUSE_SECONDS:
                raise ComeBackLaterError(f"the site asks for a pause of {pause:,.0f} seconds")
            self._busy_until = self._last + pause
            if reply.has_redirect_location:
                break
        return reply, data

    async def _request(self, url: httpx.URL, etag: str | None) -> tuple[httpx.Response, bytes]:
        headers = {"If-None-Match": etag} if etag and etag.isascii() else {}
        async with self._http.stream("GET", url, headers=headers, timeout=MAX_SECONDS) as reply:
            data = bytearray()
            if reply.is_success:
                async for part in reply.aiter_bytes():
                    data += part
                    if len(data) > MAX_BYTES:
                        raise NotFetchedError(notice("file_too_large", MAX_BYTES // 10**6))
            return reply, bytes(data)


def _check_status(reply: httpx.Response, is_diverted: bool) -> None:
    status, reason = reply.status_code, f"the site answered HTTP {reply.status_code}"
    if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE) and not is_diverted:
        raise GoneError(reason)
    is_busy = status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)
    if reply.is_client_error and not is_busy:
        raise RefusedError(reason)
    if not reply.is_success and status != httpx.codes.NOT_MODIFIED:
        raise NotFetchedError(reason)


def _is_on_the_web(url: httpx.URL) -> bool:
    return url.scheme in ("http", "https")
