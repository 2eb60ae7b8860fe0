"""Fetch from one site politely: by its robots.txt, slowly, and within limits."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

import httpx
from protego import Protego

from citewise.network import failure_of

MAX_BYTES = 50_000_000
MAX_SECONDS = 60.0

_AGENT = "citewise"
_MOST_REDIRECTS = 10
_LONGEST_DELAY = 60


class NotFetchedError(Exception):
    """The reason is a clause about the page."""


class OutOfBoundsError(NotFetchedError):
    """Nothing is wrong, but the page is not ours to fetch."""


class GoneError(NotFetchedError):
    """The site says that there is no such page."""


@dataclass(frozen=True)
class Fetched:
    url: httpx.URL  # After redirects.
    headers: httpx.Headers
    charset: str | None
    data: bytes | None  # None if it has not changed.


class Fetcher:
    def __init__(self, http: httpx.AsyncClient, delay: float) -> None:
        self._http, self._delay, self._last = http, delay, float("-inf")
        self._robots = Protego.parse("")
        http.headers["User-Agent"] = f"{_AGENT}/{version('citewise')}"

    async def read_robots(self, site: httpx.URL, is_on_site: Callable[[httpx.URL], bool]) -> None:
        """As RFC 9309 says: without the file all is allowed, and during an outage nothing is."""
        try:
            found = await self.get(site.join("/robots.txt"), is_on_site)
        except NotFetchedError as error:
            if not isinstance(error, GoneError | OutOfBoundsError) and "HTTP 40" not in str(error):
                raise NotFetchedError(f"{error}, when asked for its robots.txt") from None
            return
        self._robots = Protego.parse((found.data or b"").decode("utf-8-sig", errors="replace"))
        self._delay = max(self._delay, min(self._robots.crawl_delay(_AGENT) or 0, _LONGEST_DELAY))

    async def get(
        self, url: httpx.URL, is_in_bounds: Callable[[httpx.URL], bool], etag: str | None = None
    ) -> Fetched:
        for _ in range(_MOST_REDIRECTS):
            if not self._robots.can_fetch(str(url), _AGENT):
                raise OutOfBoundsError("the site's robots.txt forbids it")
            await asyncio.sleep(max(0, self._last + self._delay - time.monotonic()))
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    found = await self._request(url, etag)
            except (TimeoutError, httpx.TimeoutException):
                raise NotFetchedError(f"it took over {MAX_SECONDS:.0f} seconds") from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise NotFetchedError(f"it cannot be reached ({failure_of(error)})") from None
            finally:
                self._last = time.monotonic()
            if isinstance(found, Fetched):
                return found
            if not is_in_bounds(url := found):
                raise OutOfBoundsError(f"it redirects to {url}; ingest that address if you mean it")
        raise NotFetchedError("it redirects in a loop")

    async def _request(self, url: httpx.URL, etag: str | None) -> Fetched | httpx.URL:
        headers = {"If-None-Match": etag} if etag and etag.isascii() else {}
        async with self._http.stream("GET", url, headers=headers, timeout=MAX_SECONDS) as reply:
            if reply.has_redirect_location:
                return url.join(reply.headers["location"]).copy_with(fragment=None)
            if reply.status_code == httpx.codes.NOT_MODIFIED:
                return Fetched(url, reply.headers, None, None)
            if not reply.is_success:
                kind = GoneError if reply.status_code in (404, 410) else NotFetchedError
                raise kind(f"the site answered HTTP {reply.status_code}")
            data = bytearray()
            async for part in reply.aiter_bytes():
                data += part
                if len(data) > MAX_BYTES:
                    raise NotFetchedError(f"it is over {MAX_BYTES // 10**6} MB")
            return Fetched(url, reply.headers, reply.charset_encoding, bytes(data))
