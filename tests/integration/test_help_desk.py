"""A new owner sets a desk up in the browser, and a colleague uses it. It survives a kill."""

import json
import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import ask
from tests.support.loopback import serving
from tests.support.paths import write
from tests.support.servers import CITEWISE, citewise, running

pytestmark = pytest.mark.slow

BIKES = "# Site\n\n## Bicycles\n\nThe shed is behind the canteen. Book at https://example.com/shed."
COMMAND = [*CITEWISE, "serve", "docs"]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "docs/site.md", BIKES)
    write(tmp_path / "docs/hr/pay.md", "# Pay\n\nA director earns 91,000 crowns a year.")
    return tmp_path


def go_to(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page.locator("#title")).to_have_text(view)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def is_accessible(page):
    return Axe().run(page).response["violations"] == []


def set_up(owner):
    """Returns the colleague's invitation."""
    go_to(owner, "People")
    press(owner, "Add yourself")
    owner.locator("#editor input").first.fill("Olive")
    owner.keyboard.press("Enter")
    press(owner, "Done")
    expect(owner.locator("#who")).to_have_text("Olive")
    press(owner, "Add a person")
    owner.locator("#editor input").first.fill("Ren")
    assert is_accessible(owner)
    owner.keyboard.press("Enter")
    link = owner.locator("#editor code").first.inner_text()
    expect(owner.locator("#editor")).to_contain_text("works only on this machine")
    press(owner, "Done")
    go_to(owner, "Access")
    press(owner, "Restrict a file or folder")
    owner.get_by_label("File or folder", exact=False).last.fill("hr")
    owner.get_by_label("New groups").fill("managers")
    owner.keyboard.press("Enter")
    expect(owner.locator("#access li")).to_contain_text("Only for managers · Documents: 1")
    go_to(owner, "Desk settings")
    owner.locator("#desk").get_by_label("Name").first.fill("Yard desk")
    owner.get_by_label("Whom to ask").fill("Olive, room 4")
    owner.get_by_label("Days for which").fill("14")
    owner.keyboard.press("Enter")
    expect(owner.locator(".brand")).to_have_text("Yard desk")
    assert is_accessible(owner)
    return link


def test_from_a_folder_to_an_approved_answer(visit, folder):
    with running(COMMAND, folder, {}) as server:
        assert server.output().startswith(f"citewise is starting at {server.url}\n")
        owner = visit(server)
        expect(ask(owner, "What does a director earn?").locator(".answer")).to_contain_text(
            "91,000"
        )
        link = set_up(owner)
        ren = visit(server)
        ren.goto(link)
        expect(ren.locator(".welcome h2").last).to_have_text("Yard desk")
        expect(ren.locator("#keeping")).to_contain_text("for 14 days, without your name")
        expect(ren.locator("#manage")).to_be_hidden()
        turn = ask(ren, "What does a director earn?")
        expect(turn.locator(".answer")).to_contain_text("You can ask: Olive, room 4")
        expect(turn.locator(".steps summary")).to_have_text("How this was found")
        expect(ask(ren, "where do I leave my wheels").locator(".answer.unknown")).to_be_visible()

        go_to(owner, "What was asked")
        expect(owner.locator("#asked")).not_to_contain_text("Ren")
        press(owner, "Answer: where do I leave my wheels")
        owner.locator(".found label", has_text="Bicycles").click()
        assert is_accessible(owner)
        expect(owner.locator(".found label", has_text="pay.md")).to_contain_text(
            "Only for managers"
        )
        assert owner.locator(".found input").first.bounding_box()["width"] < 30
        owner.get_by_role("button", name="Approve", exact=True).click()
        expect(owner.locator("#asked .badge")).to_be_visible()
        press(owner, "Answer: What does a director earn?")
        owner.get_by_label("A text of my own").check()
        owner.get_by_label("Written text").fill("That is not published.")
        owner.get_by_role("button", name="Approve", exact=True).click()
        expect(owner.locator("#editor")).to_be_visible()  # It has no audience yet.
        owner.get_by_label("For everyone").check()
        owner.get_by_role("button", name="Approve", exact=True).click()
        expect(owner.locator("#asked .badge")).to_have_count(2)

        ren.locator("#question").fill("leave my wheels")
        ren.locator("#typing button", has_text="where do I leave my wheels").click()
        expect(ren.locator(".turn").last.locator(".badge")).to_be_visible()
        address = ren.locator(".turn").last.locator(".answer a")
        expect(address).to_have_attribute("href", "https://example.com/shed")
        expect(ren.locator("#collection")).to_be_hidden()
        press(ren, "Sign out")
        expect(ren.locator("#dialog")).to_contain_text("a new invitation")
        assert not re.search("LangSmith Deployment|Custom checkpointer", server.output())
        assert httpx.post(
            f"{server.url}/sign-in/invitation", json={"invitation": link[-46:]}
        ).is_error


def test_only_the_sites_that_the_owner_names_can_embed_the_chat(browser, folder):
    with running(COMMAND, folder, {}) as server:
        frame = f'<iframe src="{server.url}" width="420" height="640"></iframe>'.encode()
        with serving(
            lambda request: request.reply(200, frame, {"Content-Type": "text/html"})
        ) as site:
            page = browser.new_page()
            page.goto(site)
            assert page.frames[1].locator("#question").count() == 0
            assert citewise("desk", "--origin", site, cwd=folder).returncode == 0
            page.goto(site)
            expect(page.frame_locator("iframe").locator("#send")).to_be_enabled()
            page.close()


def test_commands_go_through_a_running_server_and_all_of_it_survives_a_kill(folder):
    def run(*words, **environment):
        result = citewise(*words, "--json", cwd=folder, **environment)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    with running(COMMAND, folder, {"CITEWISE_KEEP_QUESTIONS": "true"}) as server:
        keys = {name: run("people", "add", name, "--group", name)["key"] for name in ("hr", "it")}
        run("restrict", "docs/hr", "--to", "board", "hr")
        run("ask", "Who feeds the cat?", CITEWISE_API_KEY=keys["it"])
        run("teach", "boss pay", "--source", "pay.md")
        refused = citewise("questions", cwd=folder, CITEWISE_API_KEY=keys["hr"])
        assert (refused.returncode, "Only an owner" in refused.stderr) == (1, True)
        server.process.kill()
    with running(COMMAND, folder, {}) as server:
        assert httpx.get(f"{server.url}/documents").status_code == 401
        asked = {name: run("ask", "boss pay", CITEWISE_API_KEY=key) for name, key in keys.items()}
        assert [bool(each["approved"]) for each in asked.values()] == [True, False]
        assert "91,000" not in json.dumps(asked["it"])
        assert [each["question"] for each in run("questions")["questions"]] == [
            "Who feeds the cat?"
        ]
