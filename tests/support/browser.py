"""Headless Chromium, and what a user does on the page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens the page. It must raise no error, and ask no other site for anything."""
    pages, faults = [], []

    def visit(server, beside=None, **options):
        page = (beside.context if beside else browser.new_context(**options)).new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda r: r.url.startswith((server.url, "data:", "blob:")) or faults.append(r),
        )
        page.goto(beside.url if beside else server.url)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert faults == []


def ask(page, question):
    expect(page.locator("#send")).to_be_visible()
    expect(page.locator("#send")).to_be_enabled()
    count = page.locator(".turn").count()
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")
    return page.locator(".turn").nth(count)


def new_collection(page, name):
    page.get_by_role("link", name="Library").click()
    page.get_by_role("button", name="New collection").click()
    page.locator("#dialog input").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#collection")).to_have_value(name)


def upload(page, name, content):
    page.set_input_files("#files", {"name": name, "mimeType": "text/plain", "buffer": content})
    return page.locator(".rows li", has_text=name)
