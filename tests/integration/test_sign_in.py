"""Sign-in by OpenID Connect, in a browser, against a real provider on another site."""

import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import ask
from tests.support.loopback import free_port
from tests.support.paths import PROJECT, write
from tests.support.servers import CITEWISE, citewise, running

pytestmark = pytest.mark.slow

PAGE = {"x-citewise-page": "1"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("sign-in"), free_port()
    site = write(folder / "provider/empty", "").parent
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", site / "packages"]
    subprocess.run([*install, "django-oauth-toolkit>=3.4,<4"], check=True)
    provider = [sys.executable, "-S", PROJECT / "tests/support/openid_provider.py"]
    callback = f"http://127.0.0.1:{port}/sign-in/callback"
    own = {"PYTHONPATH": str(site / "packages"), "PYTHONSAFEPATH": "1", "CALLBACK": callback}
    with running(provider, site, own, "/o/.well-known/openid-configuration") as issuer:
        write(folder / "docs/hr/pay.md", "# Pay\n\nA director earns 91,000 crowns a year.")
        environment = {
            "CITEWISE_HOME": str(folder / "home"),
            "CITEWISE_OIDC_ISSUER": f"{issuer.url.replace('127.0.0.1', 'localhost')}/o",
            "CITEWISE_OIDC_CLIENT_ID": "desk",
            "CITEWISE_OIDC_CLIENT_SECRET": "the desk's secret",
            "CITEWISE_OIDC_DOMAINS": "example.com",
        }
        assert not citewise(
            "restrict", "docs/hr", "--to", "hr", cwd=folder, **environment
        ).returncode
        with running([*CITEWISE, "serve", "-v", "docs"], folder, environment, port=port) as server:
            server.home = folder / "home"
            yield server


def signed_in(browser, server, name):
    page = browser.new_context().new_page()
    page.goto(server.url)
    page.get_by_role("link", name="Sign in").click()
    page.locator("[name=username]").fill(name)
    page.locator("[name=password]").fill("a password")
    page.get_by_role("button", name="Log in").click()
    return page


def test_a_colleague_signs_in_reads_by_their_group_and_signs_out(browser, server):
    page = signed_in(browser, server, "ada")
    expect(page.locator("#who")).to_have_text("ada@example.com")
    expect(ask(page, "What does a director earn?").locator(".answer")).to_contain_text("91,000")
    [cookie] = [each for each in page.context.cookies() if each["name"] == "citewise_session"]
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")

    def status(**headers):
        sent = {"cookie": f"citewise_session={cookie['value']}", **headers}
        return [
            httpx.post(server.url + path, json={"query": "pay"}, headers=sent).status_code
            for path in ("/search", "/threads/count")
        ]

    studio = {"origin": "https://smith.langchain.com"}
    assert [status(**PAGE), status(), status(**PAGE, **studio)] == [[200] * 2, [401] * 2, [401] * 2]
    stored = (file.read_bytes() for file in server.home.rglob("*") if file.is_file())
    assert not any(cookie["value"].encode() in each for each in (*stored, server.log.read_bytes()))
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    assert status(**PAGE) == [401] * 2


def test_another_domain_is_not_admitted(browser, server):
    page = signed_in(browser, server, "eve")
    expect(page.locator("#sign-in")).to_contain_text("does not admit your account")
    assert not [each for each in page.context.cookies() if each["name"] == "citewise_session"]


def test_a_code_is_of_no_use_in_another_browser(browser, server):
    page = signed_in(browser, server, "ada")
    expect(page.locator("#who")).to_be_visible()
    with httpx.Client() as thief:
        stolen = thief.get(f"{server.url}/sign-in/start")
        assert "code_challenge_method=S256" in stolen.headers["location"]
        callback = page.request.get(stolen.headers["location"], max_redirects=0).headers["location"]
        assert "refused" in httpx.get(callback).headers["location"]
        state, nonce, _ = stolen.cookies["citewise_attempt"].split(".")
        guessed = {"cookie": f"citewise_attempt={state}.{nonce}.{'v' * 48}"}
        assert "refused" in httpx.get(callback, headers=guessed).headers["location"]
