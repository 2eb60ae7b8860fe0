import asyncio
import ssl
import threading
from http.server import ThreadingHTTPServer

import httpx
import pytest
import trustme

from citewise.core.network import async_http_client, http_client, proxy_for
from citewise.models.failures import cause_of
from tests.support.loopback import Handler, refusing, serving


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def get(url):
    with http_client() as client:
        return client.get(url)


def get_async(url):
    async def run():
        async with async_http_client() as client:
            return await client.get(url)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("url", "is_proxied"),
    [
        ("http://127.0.0.1:1", False),
        ("http://localhost:1", False),
        ("http://[::1]:1", False),
        ("http://10.1.2.3", False),
        ("https://wiki.corp.test", False),
        ("https://service.test", True),
    ],
)
def test_which_addresses_use_the_proxy(monkeypatch, url, is_proxied):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "[::1],10.0.0.0/8,.corp.test")
    assert proxy_for(httpx.URL(url)) == ("socks5://127.0.0.1:9" if is_proxied else None)


@pytest.mark.parametrize("fetch", [get, get_async])
def test_loopback_goes_direct_and_the_rest_through_the_proxy(monkeypatch, fetch):
    with serving(lambda r: r.reply(200, b"proxy")) as proxy, serving(lambda r: r.reply(200)) as own:
        monkeypatch.setenv("HTTP_PROXY", proxy)
        assert (fetch(own).text, fetch("http://service.test/").text) == ("{}", "proxy")


@pytest.mark.parametrize("fetch", [get, get_async])
@pytest.mark.parametrize("scheme", ["http", "socks5", "gopher"])
def test_a_proxy_that_fails_is_named(monkeypatch, fetch, scheme):
    with refusing() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.replace("http", scheme))
        with pytest.raises(httpx.ProxyError) as raised:
            fetch("http://service.test/")
    assert str(cause_of(raised.value)).startswith("the proxy failed")


@pytest.mark.parametrize("fetch", [get, get_async])
def test_a_certificate_is_named_until_it_is_trusted(monkeypatch, tmp_path, fetch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    handler = type("Ok", (Handler,), {"do_GET": lambda request: request.reply(200)})
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        with pytest.raises(httpx.ConnectError) as raised:
            fetch(url)
        authority.cert_pem.write_to_path(tmp_path / "ours.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ours.pem"))
        assert fetch(url).status_code == 200
        server.shutdown()
    assert str(cause_of(raised.value)).startswith("its certificate is not trusted")
