"""The package as users install it, outside the checkout."""

import httpx
import pytest

from citewise import connect
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.servers import citewise, installed, running, wheel

pytestmark = [pytest.mark.slow, pytest.mark.outside_ci]


def git_url(folder):
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_answers_and_serves(tmp_path, source):
    command = installed(tmp_path, source(tmp_path))
    question = "How long is the warranty?"
    result = citewise("ask", "--docs", EXAMPLES, question, cwd=tmp_path, command=command)
    assert ("24 months from the date of delivery" in result.stdout, "[1]" in result.stdout) == (
        True,
        True,
    )
    with running([*command, "serve"], tmp_path, {}) as server, connect(server.url) as client:
        assert "24 months" in client.ask(question).answer
        assert httpx.get(f"{server.url}/web/main.js").is_success
