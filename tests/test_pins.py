"""The pinned versions install on every Python that the README names."""

import re
import subprocess
import sys

import pytest

from tests.support.paths import PROJECT

README = (PROJECT / "README.md").read_text(encoding="utf-8")
OLDEST, NEWEST = re.search(r"Python (3\.\d+) to (3\.\d+)", README).groups()


@pytest.mark.real
@pytest.mark.parametrize("python", [f"{OLDEST}.0", NEWEST])
@pytest.mark.slow
@pytest.mark.outside_ci
def test_the_pins_resolve_to_wheels(python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--extra", "dev"]
    options = ["-c", "constraints.txt", "--only-binary", ":all:", "--python-version", python]
    done = subprocess.run(
        [*command, *options], cwd=PROJECT, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stderr
