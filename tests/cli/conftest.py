import os
from unittest import mock

import pytest
from typer import testing

from citewise.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    def invoke(*words, **options):
        arguments = list(map(str, words))
        return testing.CliRunner().invoke(app, arguments, catch_exceptions=False, **options)

    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):  # A command puts its .env there.
        yield invoke


@pytest.fixture
def terminal(monkeypatch):
    """Standard input claims to be one."""
    monkeypatch.setattr(testing._NamedTextIOWrapper, "isatty", lambda self: "r" in self.mode)
