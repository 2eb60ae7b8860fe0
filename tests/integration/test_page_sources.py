"""On the page: commands, markup, marked rows, figures, the grid, tick boxes and ratings."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from citewise import connect
from tests.support.browser import ask
from tests.support.office import saved
from tests.support.paths import write
from tests.support.pdfs import pdf, png, table

COMMAND = "pumpctl read | jq '.wells[0]' > \"<out> & ``` 井\"\n\tpumpctl  sleep 5"
MARKUP = "Old logs match logs/*.old and *.bak, take 2**8 bytes, and live in C:\\_logs\\<day>."
ROWS = [["Berth", "Length", "Fee"], *([f"Berth {n}", "12", "40"] for n in (1, 11, 21, 31))]
NOTICES = {"alder.md": "30 days", "birch.md": "90 days"}
PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture(scope="module")
def open_page(dev_server, tmp_path_factory):
    import docx

    folder = tmp_path_factory.mktemp("sources")
    write(folder / "pump.md", f"# Pump\n\nTo read the first well, run:\n\n````\n{COMMAND}\n````")
    write(folder / "logs.txt", MARKUP)
    write(folder / "sales.csv", "Region,Item,Amount\nNorth,Rope,10\nSouth,Rope,20\nNorth,Sail,35")
    for name, days in NOTICES.items():
        write(folder / "leases" / name, f"# Lease\n\nThe notice period is {days}.")
    (folder / "berths.pdf").write_bytes(pdf(["# Harbour", table(ROWS, ruled=True)]))
    manual = docx.Document()
    manual.add_paragraph("The rudder is wired to the tiller through two pulleys.")
    manual.add_picture(io.BytesIO(png(["", ""])))
    manual.add_paragraph("Figure 1. How the rudder is wired")
    (folder / "rudder.docx").write_bytes(saved(manual))
    with connect(dev_server.url, collection="sources") as client:
        client.ingest(folder)

    def open_page(visit, **options):
        page = visit(dev_server, **options)
        page.locator("#collection").select_option("sources")
        return page

    return open_page


def test_a_command_is_copied_character_for_character(visit, open_page):
    page = open_page(visit, permissions=["clipboard-read", "clipboard-write"])
    ask(page, "How do I read the first well?").locator(".answer .listing .copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == COMMAND


def test_what_looks_like_markup_in_plain_text_stays_text(visit, open_page):
    turn = ask(open_page(visit), "Where do old logs live?")
    expect(turn.locator(".answer")).to_contain_text(MARKUP)
    expect(turn.locator(".answer :is(em, code, day)")).to_have_count(0)


@pytest.mark.parametrize("row", [2, 4])
def test_only_the_quoted_row_is_marked_among_rows_that_are_alike(visit, open_page, row):
    page = open_page(visit)
    ask(page, f"What is the fee for {ROWS[row][0]}?").locator(".card").first.click()
    marks = page.locator("#source .highlight")
    expect(marks).to_have_count(1)
    top, height = (
        float(marks.evaluate(f"(node) => node.style.{name}")[:-1]) * 8.42
        for name in ("top", "height")
    )
    row_top = 122.4 + 18 * row  # In points: the table's top, and the height of a row.
    assert row_top - 1 <= top < top + height <= row_top + 19


def test_a_figure_is_shown_with_the_answer_that_cites_it(visit, open_page):
    picture = ask(open_page(visit), "How is the rudder wired?").locator("figure img")
    expect(picture).to_have_js_property("naturalWidth", 900)
    expect(picture).to_have_attribute("alt", "Figure 1. How the rudder is wired")


def test_a_total_has_its_chart_its_rows_and_a_follow_up(visit, open_page):
    page = open_page(visit)
    turn = ask(page, "total amount by region")
    expect(turn.locator(".answer")).to_contain_text("45")
    expect(turn.locator(".chart")).to_be_visible()
    turn.locator(".saving summary").click()
    with page.expect_download() as saving:
        turn.locator(".of-table button").nth(2).click()
    assert "Sail" in saving.value.path().read_text("utf-8-sig")
    expect(ask(page, "and only for rope?").locator(".answer")).to_contain_text("Item is Rope")
    turn.locator(".card").first.click()
    expect(page.locator("#source tbody tr")).to_have_count(3)


@pytest.mark.parametrize("options", [{}, PHONE], ids=["wide", "phone"])
def test_the_grid_by_keyboard_and_after_a_reload(visit, open_page, options):
    page = open_page(visit, **options)
    page.evaluate("location.hash = '#compare'")
    page.locator("#questions").fill("What is the notice period?")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for name in NOTICES:
        page.locator("#compare").get_by_label(name).press("Space")
    page.locator("#fill").press("Enter")
    expect(page.locator("#grid tbody td")).to_contain_text(list(NOTICES.values()))
    page.reload()
    expect(page.locator("#grid tbody td")).to_contain_text(list(NOTICES.values()))
    expect(page.locator("#grid tbody tr")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert Axe().run(page).response["violations"] == []
    page.locator("#grid .cell").last.press("Enter")
    expect(page.locator("#source mark").first).to_contain_text("90 days")


def test_a_cell_can_be_changed_and_checked_and_is_saved_so(visit, open_page):
    page = open_page(visit)
    page.evaluate("location.hash = '#compare'")
    page.locator("#questions").fill("What is the notice period?")
    page.locator("#compare summary").click()
    page.locator("#compare").get_by_label("birch.md").check()
    page.locator("#fill").click()
    cell = page.locator("#grid tbody td")
    cell.get_by_label("Choose another passage").select_option(label="not found")
    expect(cell.locator(".cell")).to_contain_text("not found")
    cell.get_by_label("Choose another passage").select_option(index=1)
    cell.get_by_label("Checked").check()
    page.reload()
    with page.expect_download() as saved:
        page.locator("#grid-saving").get_by_text("CSV").click()
    text = saved.value.path().read_text(encoding="utf-8")
    assert ("90 days" in text, "checked" in text) == (True, True)


@pytest.mark.parametrize("options", [{}, PHONE], ids=["wide", "phone"])
def test_ticked_sources_are_kept_for_their_conversation(visit, open_page, options):
    page = open_page(visit, **options)
    page.locator("#sources summary").press("Enter")
    page.locator("#sources").get_by_label("birch.md").press("Space")
    answer = ask(page, "What is the notice period?").locator(".answer")
    expect(answer).to_contain_text("90 days")
    expect(answer).not_to_contain_text("30 days")
    page.reload()
    expect(page.locator("#scope")).to_contain_text("birch.md")
    with page.expect_download() as saving:
        page.locator("#save-chat").click()
    assert "leases/birch.md" in saving.value.path().read_text("utf-8")


def test_a_rating_and_its_comment_are_kept_with_the_turn(visit, open_page):
    page = open_page(visit)
    ask(page, "Where do old logs live?").get_by_role("button", name="Not helpful").click()
    page.locator(".rating input").fill("It names no drive.")
    page.keyboard.press("Enter")
    expect(page.locator(".rating")).to_contain_text("✓")
    page.reload()
    expect(page.get_by_role("button", name="Not helpful")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".rating input")).to_have_value("It names no drive.")


def test_on_a_phone_back_leaves_the_source_for_the_answer(visit, open_page):
    page = open_page(visit, **PHONE)
    ask(page, "Where do old logs live?").locator(".card").first.click()
    expect(page.locator("#source .passage")).to_be_visible()
    page.go_back()
    expect(page.locator("#source")).to_be_hidden()
    expect(page.locator(".answer")).to_be_visible()
