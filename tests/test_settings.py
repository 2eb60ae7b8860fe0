import pytest

from citewise import Settings
from citewise.core.errors import SettingsError


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("QDRANT_URL", "user:hunter2@localhost"),
        ("QDRANT_URL", "http://localhost:hunter2"),
        ("QDRANT_API_KEY", "hunter2（复制）"),
        ("CITEWISE_COLLECTION", "../hunter2"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=name) as raised:
        Settings()
    assert "hunter2" not in str(raised.value)


def test_an_empty_variable_counts_as_unset(monkeypatch):
    monkeypatch.setenv("QDRANT_URL", "")
    monkeypatch.setenv("CITEWISE_DOCS", "")
    assert (Settings().qdrant_url, Settings().docs) == (None, ())


def test_an_argument_outranks_the_environment(monkeypatch):
    monkeypatch.setenv("QDRANT_URL", "http://environment.example")
    monkeypatch.setenv("CITEWISE_MODEL", "environment")
    settings = Settings(qdrant_url=None, model="given")
    assert (settings.qdrant_url, settings.model) == (None, "given")
