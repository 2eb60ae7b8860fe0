"""On the page: a chat model is set up with no restart, and its answer is saved."""

import docx
import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import ask
from tests.support.paths import write
from tests.support.provider import KEY, call, citing, judging, scripted_provider
from tests.support.servers import CITEWISE, running

pytestmark = pytest.mark.slow

VERDICTS = {"1": False, "2": True, "3": False, "4": True}
GOOD_MODEL = {
    "other": ("OK", [call("calculator", expression="37*41")], "1517"),
    "judge": (VERDICTS, judging(True)),
    "answer": ("A bicycle is carried for 3 euros [2].", "开船后不予退票[4]。", "NONE"),
    "plan": (
        [call("query_table", sql="SELECT sum(Cost) AS spent FROM costs.csv")],
        citing("# Costs\n\n| Item | Spent |\n|-|-|\n| All | 105 <| spent |> |"),
    ),
}


@pytest.fixture
def server(tmp_path):
    write(tmp_path / "docs" / "costs.csv", "Item,Cost\nRope,40\nSail,65")
    with running([*CITEWISE, "serve", "docs"], tmp_path, {}) as server:
        yield server


def test_an_owner_sets_a_model_up_and_saves_its_answer(visit, server):
    def save(address, key=""):
        for label, text in {"Address": f"{address}/v1", "Model": "m", "API key": key}.items():
            page.locator("#model").get_by_label(label, exact=True).fill(text)
        page.get_by_role("button", name="Test and save").click()

    page = visit(server)
    offers = [ask(page, each).locator(".offer") for each in ("Who won the cup?", "Who lost it?")]
    assert (page.locator(".offer").count(), offers[1].count()) == (1, 0)
    page.get_by_role("link", name="Set one up").click()
    expect(page.locator("#model-sends")).to_contain_text("api.openai.com will be sent")
    with scripted_provider() as provider, scripted_provider() as other:
        provider.script(other=401)
        save(provider.url, KEY)
        expect(page.locator("#model-news")).to_contain_text("the key was refused")
        assert KEY not in page.locator("#model-news").inner_text()
        provider.script(**GOOD_MODEL)
        save(provider.url, KEY)
        expect(page.locator("#model-news")).to_contain_text("It can call tools.")
        assert Axe().run(page).response["violations"] == []
        assert KEY not in httpx.get(f"{server.url}/model").text

        page.locator("#new").click()
        turn = ask(page, "Sum up our costs for my boss.")
        turn.locator("td .marker").click()
        expect(page.locator("#source")).to_contain_text("SELECT sum(Cost) AS spent")
        turn.locator(".saving summary").click()
        with page.expect_download() as saving:
            turn.get_by_role("button", name="Save as Word").click()
        assert docx.Document(saving.value.path()).tables[0].cell(1, 1).text == "105[1]"

        page.locator("#to-model").click()
        expect(page.locator("#model-now")).to_contain_text("in use is m")
        for each, sent in (provider, KEY), (other, "none"):
            each.script(other=402)
            save(each.url)
            expect(page.locator("#model-news")).to_contain_text("no credit")
            assert {request["key"] for request in each.requests["other"]} == {f"Bearer {sent}"}
    assert httpx.delete(f"{server.url}/model").json()["model"] is None
    assert KEY not in (server.log.parent / "settings.json").read_text("utf-8")
