"""The web page, in headless Chromium."""

import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from citewise import connect
from tests.support.browser import ask, new_collection, upload
from tests.support.loopback import eventually
from tests.support.own_tools import calls_made
from tests.support.paths import write
from tests.support.pdfs import pdf
from tests.support.provider import call, citing, stream
from tests.support.servers import KEYS

MANUAL = pdf(
    ["# Heron Pump", "The Heron pump lifts water from shallow wells."],
    ["## Service", "Clean the filter in spring.", "The Heron pump has a warranty of 30 months."],
)
HOSTILE = "<img src=x onerror=window.hit=1> ![a](/ok) [b](javascript:hit=1) <script>hit=1</script>"


def test_upload_ask_follow_up_open_the_citation_and_reload(visit, dev_server):
    page = visit(dev_server)
    new_collection(page, "pumps")
    expect(upload(page, "heron.pdf", MANUAL).locator(".state.ready")).to_be_visible()
    expect(upload(page, "old.key", b"x").locator(".reason").first).to_contain_text("not supported")
    page.get_by_role("button", name="Ask about heron.pdf").click()
    expect(page.locator("#scope")).to_contain_text("Only in heron.pdf")
    expect(page.locator("#turns .welcome")).to_be_visible()

    expect(ask(page, "What does the Heron pump do?").locator(".answer")).to_contain_text(
        "lifts water"
    )
    turn = ask(page, "How long is its warranty?")
    expect(turn.locator(".answer")).to_contain_text("30 months")
    expect(turn.locator(".steps")).to_contain_text("What does the Heron pump do?")
    with connect(dev_server.url, collection="pumps") as client:
        never_sure = {"score_threshold": 1}
        client.ask("How long is the warranty?", thread_id=page.url[-36:], context=never_sure)
    expect(page.locator(".closest").first).to_contain_text("30 months")

    page.reload()
    expect(page.locator(".turn")).to_have_count(3)
    expect(page.locator("#threads [aria-current]")).to_have_text("What does the Heron pump do?")
    turn.locator(".answer .marker").first.press("Enter")
    expect(page.locator("#source header")).to_contain_text("page 2")
    expect(page.locator(".highlight")).to_have_count(2)
    sheet, mark = (page.locator(part).last.bounding_box() for part in (".sheet img", ".highlight"))
    # The third line of an A4 page, of ten-point type.
    assert (mark["y"] - sheet["y"]) / sheet["height"] == pytest.approx(0.172, abs=0.008)
    assert mark["width"] / sheet["width"] == pytest.approx(0.34, abs=0.02)
    page.keyboard.press("Escape")
    expect(turn.locator(".answer .marker").first).to_be_focused()

    page.get_by_role("link", name="Library").click()
    page.get_by_role("button", name="Remove heron.pdf").click()
    page.locator("#dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#documents")).to_have_text("No documents here yet.")
    page.go_back()
    turn.locator(".card").first.click()
    expect(page.locator("#source")).to_contain_text("no longer in the library")


def test_text_never_becomes_markup_and_a_changed_file_says_so(visit, dev_server, docs):
    file = write(docs / "a&amp;b.md", f"The kettle is **red** {HOSTILE}")
    with connect(dev_server.url, collection="hostile") as client:
        client.ingest(file)
        page = visit(dev_server)
        page.locator("#collection").select_option("hostile")
        turn = ask(page, "<b>Is the kettle red?")
        expect(turn.locator(".answer strong")).to_have_text("red")
        expect(turn.locator(".answer")).to_contain_text("<img src=x")
        turn.locator(".card").click()
        expect(page.locator("#source .cited")).to_contain_text("<script>")
        expect(page.locator("#source h2")).to_have_text("a&amp;b.md")
        assert (
            page.locator(
                "main :is(img, script, .answer a), #source :is(img, a), #threads b"
            ).count()
            == 0
        )
        assert page.evaluate("window.hit") is None
        client.ingest(write(file, "The kettle is blue."))
    turn.locator(".card").click()
    expect(page.locator("#source")).to_contain_text("has changed since")


def test_chinese_on_a_phone_where_enter_may_belong_to_the_ime(visit, dev_server):
    phone = {"width": 360, "height": 700}
    page = visit(dev_server, locale="zh-CN", viewport=phone, color_scheme="dark")
    expect(page.locator(".welcome h2")).to_have_text("向你的文档提问")
    page.locator("#question").fill("shang")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        page.locator("#question").dispatch_event("keydown", {"key": "Enter", **composing})
    expect(page.locator("#question")).to_have_value("shang")
    expect(ask(page, "上海的住宿标准是多少？").locator(".answer")).to_contain_text("六百五十元")
    assert page.evaluate("document.documentElement.scrollWidth") == phone["width"]
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 25, 30)"


def test_a_draft_is_marked_and_can_be_stopped(visit, model_server, provider):
    release = threading.Event()

    def stall(request):
        stream(request, [{"content": "The warranty lasts for ever"}], finish=None)
        release.wait(30)

    provider.script(plan=stall)
    page = visit(model_server)
    turn = ask(page, "How long is the warranty on a sensor?")
    expect(turn.locator(".draft")).to_contain_text("not yet checked")
    page.get_by_role("button", name="Stop").click()
    expect(turn).to_contain_text("Stopped")
    release.set()
    page.reload()
    expect(page.locator(".turn")).to_have_count(1)
    expect(page.locator("#turns")).not_to_contain_text("for ever")


def test_a_tool_call_is_approved_after_a_reload(visit, model_server, provider):
    provider.script(
        plan=(
            [call("place_order", part="tips", count=2)],
            citing("An order for 2 tips was placed <An order>."),
        ),
    )
    page = visit(model_server)
    turn = ask(page, "Order two spare tips")
    expect(turn.get_by_role("button", name="Reject")).to_be_visible()
    page.reload()
    turn.get_by_role("button", name="Approve").click()
    expect(turn.locator(".cards .card")).to_contain_text("place_order")


def test_the_page_asks_for_a_key_and_hides_what_a_reader_cannot_do(visit, team_server):
    page = visit(team_server)
    for key, prompt in (("wrong", "needs a key"), (KEYS["rita"], "not accepted")):
        expect(page.locator("#sign-in")).to_contain_text(prompt)
        page.get_by_label("Your key").fill(key)
        page.keyboard.press("Enter")
    expect(ask(page, "What colour is the kettle?").locator(".answer")).to_contain_text("red")
    page.get_by_role("link", name="Library").click()
    expect(page.locator("#documents li")).to_have_count(1)
    expect(page.locator("#drop")).to_be_hidden()
    other = visit(team_server, beside=page)
    expect(other.locator("#threads li")).not_to_have_count(0)
    page.get_by_role("button", name="Sign out").click()
    expect(other.locator("#threads li")).to_have_count(0)
    expect(other.locator("#sign-in")).to_contain_text("needs a key")


def test_another_tab_shows_the_next_user_nothing_of_the_last(visit, team_server):
    def enter(tab, name):
        tab.get_by_label("Your key").fill(KEYS[name])
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("button", name="Sign out")).to_be_visible()

    page = visit(team_server)
    enter(page, "ada")
    other = visit(team_server, beside=page)
    other.locator("#question").fill("Can I be let go during sick leave?")
    other.evaluate("location.hash = '#compare'")
    other.locator("#compare summary").click()
    other.locator("#compare").get_by_label("citewise.md").check()
    other.locator("#questions").fill("Who earns most?")
    other.locator("#fill").click()
    expect(other.locator("#grid")).to_contain_text("Who earns most?")
    page.get_by_role("button", name="Sign out").click()
    enter(other, "bob")
    expect(other.locator("#question")).to_have_value("")
    other.evaluate("location.hash = '#compare'")
    expect(other.locator("#questions")).to_be_visible()
    expect(other.locator("#questions")).to_have_value("")
    expect(other.locator("#grid")).not_to_contain_text("Who earns most?")


def serious_faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_sources_text_is_shown_as_it_is_and_every_view_is_accessible(
    visit, dev_server, docs, scheme
):
    command = "rm logs/*.old and then rm cache/*.bak, for 2**8 or **all** days"
    parts = "".join(f"Part {n}\n------\n\nNothing happens in part {n}.\n\n" for n in range(12))
    text = f"Cleaning up\n-----------\n\nTo clean up old logs, run {command}.\n\n{parts}"
    with connect(dev_server.url, collection="stars") as client:
        client.ingest(write(docs.parent.parent / "stars" / "logs.txt", text))
    page = visit(dev_server, color_scheme=scheme, permissions=["clipboard-read", "clipboard-write"])
    page.locator("#collection").select_option("stars")
    expect(page.locator(".welcome a")).to_be_visible()
    faults = serious_faults(page)
    turn = ask(page, "How do I clean up old logs?")
    expect(turn.locator(".answer")).to_contain_text(command)
    expect(page.locator("#announcer")).to_contain_text(command)
    turn.get_by_role("button", name="Copy with sources").click()
    assert "[1] logs.txt" in page.evaluate("navigator.clipboard.readText()")
    assert turn.locator(".answer .marker").first.bounding_box()["height"] >= 24
    turn.locator(".card").first.click()
    expect(page.locator("#source mark").first).to_contain_text(command)
    faults += serious_faults(page)
    page.get_by_label("Outline").select_option(label="Part 10")
    expect(page.locator("#source .content h3").first).to_have_text("Part 10")
    page.get_by_role("button", name="Earlier").click()
    expect(page.locator("#source .content h3").first).to_have_text("Part 2")
    with page.expect_download() as download:
        page.get_by_role("button", name="Original").click()
    assert download.value.path().read_text(encoding="utf-8") == text
    page.get_by_role("link", name="Library").click()
    expect(page.locator("#documents li")).to_have_count(1)
    assert faults + serious_faults(page) == []


def test_a_conversation_keeps_its_collection_and_knows_when_it_is_deleted(visit, dev_server, docs):
    with connect(dev_server.url, collection="hr") as client:
        client.ingest(
            write(docs / "parking.md", "# Visitor parking\n\nParking costs 4 euros a day.")
        )
        thread = client.ask("What does parking cost?").thread_id
        page = visit(dev_server)
        page.locator(f"#threads a[href$='{thread}']").click()
        expect(page.locator(".turn")).to_have_count(1)
        expect(page.locator("#collection")).to_have_value("hr")
        expect(ask(page, "How much is parking a day?").locator(".card")).to_contain_text("parking")
        client.delete_thread(thread)
    expect(page.locator("#turns")).to_contain_text("has been deleted")
    page.get_by_role("link", name="Start a new one").click()
    expect(page.locator(".welcome .suggestions")).to_contain_text("Visitor parking")
    page.locator("#question").fill("half a que")
    page.get_by_role("button", name="中文").click()
    expect(page.locator("#send")).to_have_text("提问")
    expect(page.locator("#question")).to_have_value("half a que")


def test_only_stop_stops_and_a_second_tab_joins_the_run(visit, model_server, provider):
    provider.script(
        plan=([call("slow", label="tabs", seconds=4)], 401),
    )
    page = visit(model_server, locale="zh-CN")
    page.locator("#question").fill("Zxqv the wibble?")
    page.locator("#send").dblclick()
    expect(page.locator("#threads [aria-current]")).to_be_visible()
    page.reload()
    expect(page.locator(".turn .hint")).to_have_text("这个工具每次运行都需要批准。")
    expect(page.locator("#send")).to_be_visible()  # The run that it rejoined has ended.
    page.route("**/threads/**", lambda route: route.abort())
    page.get_by_role("button", name="批准").click()
    expect(page.locator("#problem")).to_contain_text("连不上")
    page.unroute("**/threads/**")
    expect(page.locator("#problem")).to_be_hidden()
    page.get_by_role("button", name="批准").click()
    expect(page.locator("#question")).to_be_focused()
    eventually(lambda: page.title() and "slow tabs" in calls_made(model_server.home))
    other = visit(model_server, beside=page)
    page.get_by_role("link", name="文档库").click()
    expect(other.locator(".answer")).to_contain_text("The job tabs is finished")
    expect(other.locator(".turn .notice").first).to_contain_text("密钥被拒绝")
    assert calls_made(model_server.home).count("slow tabs") == 1


def test_the_library_does_what_it_says(visit, dev_server):
    page = visit(dev_server)
    page.get_by_role("link", name="Library").click()
    watched = page.locator("#documents li", has_text="suppliers.txt")
    expect(watched).to_contain_text("watched folder")
    expect(upload(page, "suppliers.txt", b"Other.").locator(".reason")).to_contain_text("rename")
    watched.get_by_role("button", name="Remove").click()
    expect(page.locator("#dialog")).to_contain_text("will come back")
    page.get_by_role("button", name="Cancel").click()
    page.locator("#filter").fill("no such name")
    expect(page.locator("#documents")).to_have_text("No name matches the filter.")

    new_collection(page, "cafe")
    page.reload()
    expect(page.locator("#collection")).to_have_value("cafe")
    page.locator("#filter").fill("")
    expect(upload(page, "menu.md", b"Tea.").locator(".state.ready")).to_be_visible()
    expect(upload(page, "blank.md", b"").locator(".state.noText")).to_be_visible()
    page.get_by_role("button", name="Remove blank.md").click()
    upload(page, "menu.md", b"Coffee.")
    expect(page.locator("#uploads .state.reading")).to_be_visible()
    expect(page.locator("#dialog")).to_contain_text("Remove “blank.md”")
    page.locator("#dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#dialog")).to_contain_text("Replace “menu.md”")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Remove menu.md").click()
    page.locator("#dialog").get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Delete collection").click()
    page.locator("#dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#collection")).not_to_contain_text("cafe")


def test_the_drawer_holds_the_focus(visit, dev_server):
    page = visit(dev_server, viewport={"width": 360, "height": 700})
    page.get_by_role("button", name="Menu").click()
    expect(page.locator("#new")).to_be_focused()
    page.locator("#theme").press("Tab")
    assert not page.evaluate("document.querySelector('main').contains(document.activeElement)")
    page.keyboard.press("Escape")
    expect(page.locator("#menu")).to_be_focused()


def test_a_tool_that_was_stopped_is_not_offered_as_new(visit, model_server, provider):
    plans = [call("slow", label="stopped", seconds=60)], "NONE"
    provider.script(plan=plans)
    page = visit(model_server)
    ask(page, "Zxqv the wibble?").get_by_role("button", name="Approve").click()
    eventually(lambda: page.title() and "slow stopped" in calls_made(model_server.home))
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".answer")).to_contain_text("may have run")
    page.get_by_role("button", name="Finish without").click()
    expect(page.locator(".answer")).to_contain_text("don't know whether it finished")


def test_wrapped_prose_flows_again_and_commands_keep_their_lines(visit, dev_server):
    page = visit(dev_server)
    shown = """async (text) => {
        const script = document.querySelector("script[type=module]").src;
        return (await import(new URL("rendering.js", script))).render(text)[0].textContent;
    }"""
    prose = "The spare fuse is kept in the small box under the seat, and\nit is red."
    commands = "find /srv/spool -name old -mtime +30 -print -delete -depth\nrm -r /srv/spool/empty"
    assert page.evaluate(shown, prose) == prose.replace("\n", " ")
    assert page.evaluate(shown, commands) == commands
