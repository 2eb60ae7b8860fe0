"""Every HTTP client is made here, so that proxies and certificates work the same for all."""

import ipaddress
import os
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
import truststore

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")

_OWN_CERTIFICATES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


def http_client(**options: Any) -> httpx.Client:
    return httpx.Client(transport=Transport(), **options)


def async_http_client(retries: int = 0, **options: Any) -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=_AsyncTransport(retries), **options)


def proxy_for(url: httpx.URL) -> str | None:
    """From the environment, or the system's settings. This machine never needs one."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_exempt(url, proxies.get("no", "")):
        return None
    scheme, found, rest = proxy.partition("://")
    return f"socks5://{rest}" if scheme == "socks" else proxy if found else f"http://{proxy}"


def network_cause(error: BaseException | None) -> str | None:
    """A certificate's or a proxy's failure in plain words, however it has been wrapped."""
    errors: list[BaseException] = []
    while error is not None and error not in errors:
        errors.append(error)
        error = error.__cause__ or error.__context__
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in errors):
        return (
            "its certificate is not trusted (add your organisation's certificate to the "
            "system's store, or set SSL_CERT_FILE)"
        )
    if any(isinstance(each, httpx.ProxyError) for each in errors):
        return "the proxy failed (check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY)"
    return None


def failure_of(error: Exception) -> str:
    return network_cause(error) or str(error).strip().rstrip(".") or type(error).__name__


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks for, as a number or as a date, before another request."""
    asked = headers.get("retry-after", "").strip()
    if asked.isdecimal():
        return float(asked)
    date = parsedate_tz(asked)
    return max(0.0, mktime_tz(date) - time.time()) if date else None


class Transport(httpx.BaseTransport):
    """Chooses the proxy for each request, since a redirect may lead to another host."""

    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        try:
            if proxy not in self._by_proxy:
                self._by_proxy[proxy] = httpx.HTTPTransport(trusted(), proxy=proxy)
            return self._by_proxy[proxy].handle_request(request)
        except Exception as error:
            _blame_the_proxy(proxy, error)
            raise

    def close(self) -> None:
        for transport in self._by_proxy.values():
            transport.close()


class _AsyncTransport(httpx.AsyncBaseTransport):
    def __init__(self, retries: int) -> None:
        self._retries, self._context = retries, trusted()
        self._by_proxy: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        try:
            if proxy not in self._by_proxy:
                self._by_proxy[proxy] = httpx.AsyncHTTPTransport(
                    self._context, proxy=proxy, retries=self._retries
                )
            return await self._by_proxy[proxy].handle_async_request(request)
        except Exception as error:
            _blame_the_proxy(proxy, error)
            raise

    async def aclose(self) -> None:
        for transport in self._by_proxy.values():
            await transport.aclose()


def _blame_the_proxy(proxy: str | None, error: Exception) -> None:
    """Only a read or a write concerns the server. Before that, we are talking to the proxy."""
    if proxy and not isinstance(error, httpx.ReadTimeout | httpx.ReadError | httpx.WriteError):
        raise httpx.ProxyError(type(error).__name__) from error


def trusted() -> ssl.SSLContext:
    return _context_with(*filter(None, map(os.environ.get, _OWN_CERTIFICATES)))


@cache
def _context_with(*files: str) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for file in set(files):
        with suppress(OSError):  # Then a request that needed it fails, and names SSL_CERT_FILE.
            context.load_verify_locations(file)
    return context


def _is_exempt(url: httpx.URL, no_proxy: str) -> bool:
    if url.host == "localhost" or url.host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        return bool(proxy_bypass(url.netloc.decode("ascii")))
    for entry in no_proxy.split(","):
        with suppress(ValueError):  # urllib does not know ranges such as 10.0.0.0/8.
            if address in ipaddress.ip_network(entry.strip(" []"), strict=False):
                return True
    is_own = address.is_loopback or address.is_unspecified
    return is_own or bool(proxy_bypass(url.netloc.decode("ascii")))
