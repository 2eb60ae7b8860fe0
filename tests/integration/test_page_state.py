"""On the page: what must survive a reload, a slip or a change to the library, and the layout."""

import threading

import pytest
from playwright.sync_api import expect

from citewise import connect
from tests.support.browser import ask, upload
from tests.support.paths import write
from tests.support.pdfs import pdf
from tests.support.provider import call, citing

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 640}}
NOTICE = "What is the notice period?"


@pytest.fixture
def leases(visit, dev_server, docs, request):
    """Opens the page on a collection of this test's own. `client` changes it."""
    name = request.node.name[5:60]
    for number in range(6):
        write(docs / f"lease{number}.md", f"# Lease\n\nThe notice period is {number + 2}0 days.")
    with connect(dev_server.url, collection=name) as client:
        client.ingest(docs)

        def leases(**options):
            page = visit(dev_server, **options)
            page.locator("#collection").select_option(name)
            return page

        leases.client = client
        yield leases


def tick(page, place, *names):
    page.locator(f"{place} summary").click()
    for name in names:
        page.locator(place).get_by_label(name).check()


def shown(page, markdown):
    """Puts it where an answer would be."""
    page.evaluate(
        """async (text) => {
            const { render } = await import(new URL("web/rendering.js", location.href));
            document.querySelector("#turns").replaceChildren(...render(text));
        }""",
        markdown,
    )
    return page.locator("#turns")


def test_a_source_that_has_gone_is_unticked_and_the_question_is_kept(leases):
    page = leases()
    tick(page, "#sources", "lease0.md", "lease1.md")
    expect(ask(page, NOTICE).locator(".card").first).to_be_visible()
    page.get_by_role("link", name="Compare").click()
    tick(page, "#compare", "lease1.md")
    page.locator("#questions").fill(NOTICE)
    leases.client.remove("lease1.md")
    page.locator("#fill").click()
    expect(page.locator("#problem")).to_contain_text("“lease1.md” is no longer in the library")
    page.go_back()
    expect(page.locator("#scope")).to_contain_text("2 sources")
    ask(page, NOTICE)
    expect(page.locator("#scope")).to_contain_text("Only in lease0.md")
    expect(page.locator("#problem")).to_contain_text("unticked")
    expect(page.locator("#question")).to_have_value(NOTICE)
    expect(ask(page, NOTICE).locator(".answer")).to_contain_text("20 days")


def test_a_reload_keeps_the_collection_the_sources_and_what_was_typed(leases):
    page = leases()
    name = page.locator("#collection").input_value()
    tick(page, "#sources", "lease2.md")
    page.evaluate("localStorage.setItem('collection', 'citewise')")  # As another tab would.
    page.reload()
    expect(page.locator("#scope")).to_contain_text("Only in lease2.md")
    expect(page.locator("#collection")).to_have_value(name)
    page.get_by_role("link", name="Compare").click()
    page.locator("#questions").fill("Who pays")
    page.reload()
    expect(page.locator("#questions")).to_have_value("Who pays")


def test_a_grid_goes_on_through_a_double_click_a_reload_and_blank_input(leases):
    page, held = leases(**PHONE), []
    page.evaluate("location.hash = '#compare'")
    page.locator("#questions").fill(f"{NOTICE}\nWho pays for repairs?")
    page.route("**/grid/cell", lambda route: held.append(route))
    with page.expect_request("**/grid/cell"):
        page.locator("#fill").dblclick()
    page.locator("#halt").click()
    expect(page.locator("#grid-progress")).to_contain_text("It has stopped")
    with page.expect_request("**/grid/cell"):
        page.locator("#fill").click()
    page.reload()
    expect(page.locator("#halt")).to_be_visible()
    page.unroute("**/grid/cell")
    page.reload()
    expect(page.locator("#grid-progress")).to_contain_text("12 of 12 cells are done, and 6 have")
    page.locator("#grid").get_by_label("Checked").first.check()
    page.locator("#questions").fill(" \n ")
    page.locator("#fill").click()
    expect(page.locator("#problem")).to_contain_text("at least one question")
    page.locator("#grid").evaluate("(grid) => grid.scrollTo(9999, 9999)")
    grid, corner = (page.locator(part).first.bounding_box() for part in ("#grid", "#grid th"))
    assert page.locator("#grid").evaluate("(grid) => grid.scrollTop > 0 && grid.scrollLeft > 0")
    assert (corner["x"], corner["y"]) == pytest.approx((grid["x"], grid["y"]), abs=2)
    page.locator("#questions").fill(f"Is there a deposit?\n{NOTICE}")
    page.locator("#fill").click()
    expect(page.locator("#grid thead")).to_contain_text("deposit")
    expect(page.locator("#grid").get_by_label("Checked").nth(1)).to_be_checked()


def test_a_checked_cell_is_not_lost_unasked_and_a_folder_can_be_ticked(leases, docs):
    write(docs / "shops/kiosk.md", "# Kiosk\n\nThe notice period is 5 days.")
    leases.client.ingest(docs)
    page = leases()
    page.evaluate("location.hash = '#compare'")
    page.locator("#questions").fill(NOTICE)
    page.locator("#compare summary").click()
    page.locator("#compare").get_by_label("shops/", exact=True).check()
    page.locator("#fill").click()
    expect(page.locator("#grid-progress")).to_contain_text("1 of 1 cells")
    page.get_by_label("Choose another passage").select_option("not found")
    page.locator("#questions").fill("How long is the notice period?")
    page.locator("#fill").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#grid thead")).to_contain_text(NOTICE)
    expect(page.locator("#grid").get_by_label("Checked")).to_be_checked()
    page.locator("#fill").click()
    page.get_by_role("button", name="Discard them").click()
    expect(page.locator("#grid tbody")).to_contain_text("5 days")


def test_nothing_is_cut_or_hidden_without_a_word(leases):
    page = leases()
    expect(page.locator("#send")).to_be_enabled()
    page.locator("#question").focus()
    page.keyboard.insert_text("word " * 500 + "end")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("2503 characters, and the limit is 2000")
    assert page.locator("#question").input_value().endswith("end")
    page.get_by_role("link", name="Library").click()
    page.locator("#filter").fill("lease")
    expect(upload(page, "broken.pdf", b"%PDF-1.4 no").locator(".state.failed")).to_be_visible()


def test_an_earlier_answer_is_rated_during_a_turn_and_after_stop(visit, model_server, provider):
    release = threading.Event()
    provider.script(plan="NONE")
    page = visit(model_server)
    first = ask(page, "Who sells tractors?")
    good, bad = (
        first.get_by_role("button", name=n, exact=True) for n in ("Helpful", "Not helpful")
    )
    expect(good).to_be_visible()
    provider.script(plan=lambda _: release.wait(30))
    ask(page, "And trailers?")
    bad.click()
    expect(bad).to_have_attribute("aria-pressed", "true")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".turn").last).to_contain_text("Stopped")
    release.set()
    page.reload()
    expect(bad).to_have_attribute("aria-pressed", "true")
    with connect(model_server.url) as client:
        for pressed, helpful in (("true", True), ("false", None)):
            good.click()
            expect(good).to_have_attribute("aria-pressed", pressed)
            feedback = client.messages(page.url[-36:])[1].feedback
            assert (feedback and feedback.helpful) is helpful
    expect(page.locator("#problem")).to_be_hidden()


def test_an_approval_is_in_view_on_a_phone_outlasts_a_rating_and_can_be_passed_over(
    visit, model_server, provider
):
    order = [call("place_order", part="很长的零件名称，" * 80, count=2)]
    provider.script(plan="NONE")
    page = visit(model_server, locale="zh-CN", **PHONE)
    good = ask(page, "谁卖拖拉机？").get_by_role("button", name="有帮助", exact=True)
    expect(good).to_be_visible()
    provider.script(plan=(order, citing("An order was placed <An order>.")))
    turn = ask(page, "订两个零件")
    for name in ("批准", "拒绝"):
        expect(turn.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    good.click()
    expect(good).to_have_attribute("aria-pressed", "true")
    turn.get_by_role("button", name="批准").click()
    expect(turn.locator(".cards .card")).to_contain_text("place_order")
    provider.script(plan=(order, "NONE"))
    turn = ask(page, "再订两个零件")
    expect(turn.get_by_role("button", name="批准")).to_be_visible()
    expect(ask(page, "谁卖拖车？").locator(".answer")).to_be_visible()
    expect(turn).not_to_contain_text("需要你批准")


def test_a_pdf_page_can_be_zoomed(leases, docs):
    (docs / "pump.pdf").write_bytes(pdf(["# Pump", "The Heron pump has a warranty of 30 months."]))
    leases.client.ingest(docs)
    page = leases()
    ask(page, "How long is the Heron pump's warranty?").locator(".card").first.click()
    mark = page.locator(".highlight").last
    before = mark.bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click()
    assert mark.bounding_box()["width"] == pytest.approx(1.5 * before, rel=0.02)
    expect(mark).to_be_in_viewport()


def test_chinese_rows_stay_readable_and_a_prompt_is_not_copied(visit, dev_server):
    page = visit(dev_server, permissions=["clipboard-read", "clipboard-write"], **PHONE)
    expect(page.locator("#turns .welcome")).to_be_visible()
    row = "|".join(["北京上海深圳广州"] * 9)
    cell = shown(page, f"|{row}|\n|{'-|' * 9}\n|{row}|").locator("td").first
    assert cell.bounding_box()["height"] < 60
    commands = ["ls -l \\\n  /srv", "cat <<'EOF'\n$ kept\nEOF", 'echo "a\nb" $HOME']
    commands += ["make &&\n  make install", "ls # don't skip", "for f in *; do\n echo '$f'\ndone"]
    for code, copied in (
        ("(v) $ docker run \\\n> --rm it\nhello", "docker run \\\n--rm it"),
        ("\nits output\n".join(f"$ {each}" for each in commands), "\n".join(commands)),
        ("price = 5\n$ 5 each", "price = 5\n$ 5 each"),
    ):
        shown(page, f"```\n{code}\n```").locator(".copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == copied


def test_every_suggestion_in_the_welcome_is_answered(visit, dev_server):
    offered = visit(dev_server).locator(".welcome .suggestions button")
    expect(offered.first).to_be_visible()
    with connect(dev_server.url) as client:
        assert {client.ask(each).status for each in offered.all_inner_texts()} == {"answered"}
