"""Documents from a web site on loopback."""

import time
from contextlib import suppress
from email.utils import formatdate

import pytest

from citewise import connect
from citewise.core.errors import CitewiseError
from citewise.sources import fetching
from tests.support.fakes import STRONG, fake_library
from tests.support.loopback import serving
from tests.support.pdfs import pdf

HTML = {"Content-Type": "text/html"}


def page(text, *links):
    return 200, (f"<p>{text}" + "".join(f'<a href="{to}"></a>' for to in links)).encode(), HTML


@pytest.fixture
def site():
    pages, asked = {}, []

    def respond(request):
        asked.append(request.path)
        found = pages.get(request.path) or (404,)
        if request.path.startswith("/docs/loop/"):
            found = page("Round and round.", "again/")
        if callable(found):
            with suppress(ConnectionError):
                return found(request)
        elif found[2:] and request.headers.get("If-None-Match") == found[2].get("ETag", 0):
            return request.reply(304, b"")
        else:
            return request.reply(*found)
        return None

    with serving(respond) as url:
        yield url, pages, asked


@pytest.fixture
def client():
    with fake_library() as library, connect(library=library) as client:
        client.reranker = library.reranker
        yield client


def endless(request):
    request.send_response(200)
    request.end_headers()
    while True:
        request.wfile.write(b"x" * 10_000)


def test_a_crawl_keeps_within_bounds_and_ends(site, client, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 100_000)
    url, pages, asked = site
    strayed = []
    with serving(strayed.append) as elsewhere:
        links = ["a#top", "../b", "secret", "loop/", "away", "up", "ring", "error", "endless"]
        links += ["logo.png", "mailto:a@b", "http://[", f"{elsewhere}/docs/", "%2e%2e/b"]
        pages |= {
            "/robots.txt": (200, b"User-agent: *\nDisallow: /docs/secret"),
            "/docs": (301, b"", {"Location": "/docs/"}),
            "/docs/": page("Start.", *links),
            "/docs/a": page("Page A.", "index.html", "a"),
            "/docs/away": (302, b"", {"Location": f"{elsewhere}/docs/"}),
            "/docs/up": (302, b"", {"Location": "/b"}),
            "/docs/ring": (302, b"", {"Location": "/docs/ring"}),
            "/docs/error": (500,),
            "/docs/endless": endless,
        }
        report = client.ingest(f"{url}/docs", crawl=True, delay=0)
    sources = ["docs/a.html", "docs/index.html", "docs/loop/index.html"]
    assert [document.source for document in client.documents()] == sources
    assert [each.source.rpartition("/")[2] for each in report.failed] == [
        "ring",
        "error",
        "endless",
    ]
    assert report.passed_over == {
        "forbidden by robots.txt": 1,
        "redirected away": 2,
        "not found": 1,
    }
    assert strayed == [path for path in asked if path.endswith(("secret", "/b", ".png"))] == []


def test_only_a_page_that_is_really_gone_is_removed(site, client):
    url, pages, _ = site
    pages |= {f"/{name}": page(f"Page {name}.") for name in "abcd"} | {"/": page("Start.", *"abcd")}
    assert "--max-pages" in client.ingest(url, crawl=True, delay=0, max_pages=2).warnings[0].reason
    assert client.ingest(url, crawl=True, delay=0).added == 3
    pages |= {"/": page("Start.", "a"), "/a": page("New."), "/b": (503,), "/c": (410,)}
    report = client.ingest(url, crawl=True, delay=0)
    assert (report.updated, report.unchanged, report.removed, len(report.failed)) == (2, 1, 1, 1)
    for outage in ({"/robots.txt": (503,)}, {}):
        pages.clear()
        pages |= outage
        with pytest.raises(CitewiseError, match="Cannot ingest"):
            client.ingest(url, crawl=True, delay=0)
    assert len(client.documents()) == len(client.remove(url)) == 4


def test_citations_link_to_their_section_or_page(site, client):
    url, pages, _ = site
    html = """<h1>手册</h1><div id="fees"><div><h2>Fees</h2></div><p>停车每天四元。</div>
    <h2><a name="hours"></a>Hours</h2><p>Open at nine."""
    pages["/guide?id=1"] = 200, html.encode("gbk"), {"Content-Type": "text/html; charset=gb2312"}
    kind = {"Content-Type": "application/pdf", "ETag": '"1"'}
    pages["/paper"] = 200, pdf(["A first page."], ["Probes were buried."]), kind
    client.ingest(f"{url}/guide?id=1", f"{url}/paper", delay=0)
    for words, link in (
        ("停车", "guide?id=1#fees"),
        ("nine", "guide?id=1#hours"),
        ("Probes", "paper#page=2"),
    ):
        client.reranker.scores = {words: STRONG}
        assert client.ask(f"{words}?").citations[0].url == f"{url}/{link}"
    pages["/paper"] = 200, b"It is not fetched, as its ETag is the same.", kind
    assert client.ingest(f"{url}/paper", delay=0).unchanged == 1
    assert client.read(f"{url}/guide?id=1#hours", "Hours").text.endswith("Open at nine.")
    assert [each.source for each in client.remove(f"{url}/paper#page=2")] == ["paper.pdf"]


LOGIN = 200, b'<p>Sign in to go on.<form><input type="password"></form>', HTML


def crawl(client, url):
    return client.ingest(url, crawl=True, delay=0)


def sources(client):
    return [document.source for document in client.documents()]


@pytest.mark.parametrize("status", [302, 303, 307])
@pytest.mark.parametrize("stand_in", [LOGIN, page("Back soon."), (404,)])
def test_a_temporary_redirect_removes_and_stores_nothing(site, client, status, stand_in):
    url, pages, _ = site
    pages |= {f"/{name}": page(f"Page {name}.") for name in "ab"} | {"/": page("Start.", *"ab")}
    crawl(client, url)
    away = status, b"", {"Location": "/wait"}
    pages |= {"/wait": stand_in, "/": page("Start.", *"abc"), "/a": away, "/c": away}
    pages |= {"/b": (301, b"", {"Location": "/b2"}), "/b2": away}
    assert len(crawl(client, url).failed) == 3
    pages["/"] = away
    for follows_links in (True, False):
        with pytest.raises(CitewiseError, match="Cannot ingest"):
            client.ingest(f"{url}/", crawl=follows_links, delay=0)
    assert sources(client) == ["a.html", "b.html", "index.html"]


def test_a_first_crawl_follows_a_temporary_redirect_but_not_to_a_shared_page(site, client):
    url, pages, _ = site
    pages |= {"/": (302, b"", {"Location": "/en/"}), "/en/": page("Start.", "a", "b", "c", "d")}
    pages |= {f"/en/{name}": (302, b"", {"Location": f"/wait?from={name}"}) for name in "ab"}
    pages |= {f"/wait?from={name}": page("Back soon.") for name in "ab"}
    pages |= {"/en/c": (307, b"", {"Location": "/en/c2"}), "/en/c2": page("Page C.")}
    pages |= {"/en/d": (302, b"", {"Location": "/login"}), "/login": LOGIN}
    for _ in range(2):
        assert len(crawl(client, url).failed) == 3
        assert sources(client) == ["en/c2.html", "en/index.html"]


@pytest.mark.parametrize("status", [301, 308])
def test_a_page_that_has_moved_for_good_takes_its_new_name(site, client, status):
    url, pages, _ = site
    pages |= {"/": page("Start.", "a"), "/a": page("Page A.")}
    crawl(client, url)
    pages |= {"/a": (status, b"", {"Location": "/b"}), "/b": page("Page A.")}
    assert (crawl(client, url).removed, sources(client)) == (1, ["b.html", "index.html"])


def test_robots_txt_is_followed_to_another_host(site, client):
    url, pages, asked = site
    rules = b"User-agent: *\nDisallow: /secret"
    with serving(lambda request: request.reply(200, rules)) as elsewhere:
        pages["/robots.txt"] = 301, b"", {"Location": f"{elsewhere}/rules.txt"}
        pages |= {"/": page("Start.", "secret"), "/secret": page("Secret.")}
        crawl(client, url)
    assert "/secret" not in asked


def test_forbidden_pages_do_not_end_a_crawl(site, client):
    url, pages, _ = site
    pages |= {f"/{n}": (403 if n % 2 else 401,) for n in range(15)} | {"/last": page("Last.")}
    pages["/"] = page("Start.", *range(15), "last")
    assert (len(crawl(client, url).failed), sources(client)) == (15, ["index.html", "last.html"])


def test_a_pause_that_the_site_asks_for_is_kept(site, client):
    url, pages, asked = site
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        request.reply(*(page("Page A.") if times[1:] else (429, b"", {"Retry-After": "1"})))

    tomorrow = formatdate(time.time() + 86_400, usegmt=True)
    pages |= {"/": page("Start.", *"abc"), "/a": busy_once, "/c": page("Page C.")}
    pages["/b"] = 503, b"", {"Retry-After": tomorrow}
    report = crawl(client, url)
    assert times[1] - times[0] >= 1
    assert (sources(client), "/c" in asked) == (["a.html", "index.html"], False)
    assert "asks for a pause" in report.warnings[0].reason
