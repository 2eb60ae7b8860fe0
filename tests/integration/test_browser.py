"""What a real browser lets a page do to the server."""

import os
import shutil
import subprocess

import pytest

from citewise import connect
from tests.support.loopback import serving
from tests.support.servers import CITEWISE, running

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PAGE = """<body><script>
const threads = new URLSearchParams(location.search).get("server") + "/threads";
fetch(threads, {method: "POST", body: "{}"})
  .then(reply => reply.json()).then(() => "READ", () => "BLOCKED")
  .then(outcome => document.body.textContent = outcome);
</script></body>"""


def visit(url, profile):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --virtual-time-budget=10000 --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={profile}", url]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")
def test_only_an_allowed_site_can_read_or_write(tmp_path):
    def page(request):
        request.reply(200, PAGE.encode(), {"Content-Type": "text/html"})

    with (
        serving(page) as allowed,
        serving(page) as foreign,
        running([*CITEWISE, "serve"], tmp_path, {"CITEWISE_ALLOWED_ORIGINS": allowed}) as server,
        connect(server.url) as client,
    ):
        assert "<body>BLOCKED" in visit(f"{foreign}/?server={server.url}", tmp_path / "one")
        assert client.threads() == []
        assert "<body>READ" in visit(f"{allowed}/?server={server.url}", tmp_path / "two")
        assert len(client.threads()) == 1
