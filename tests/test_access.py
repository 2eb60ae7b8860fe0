import pytest

from citewise import Settings
from citewise.agent.context import ceilings_in
from citewise.core.access import Keys
from citewise.core.errors import SettingsError, UnauthorizedError


@pytest.mark.parametrize(
    "settings",
    [
        {"api_keys": "s3cret"},
        {"api_keys": "ada:"},
        {"api_keys": ","},
        {"api_keys": "ada:s3cret,bob:s3cret"},
        {"api_keys": "ada:s3cret", "read_only": "s3cret"},
        {"api_keys": "ada:s3cret", "key_collections": "adda:hr"},
        {"read_only": "ada"},
    ],
)
def test_a_mistake_never_leaves_the_server_open_or_shows_a_key(settings):
    with pytest.raises(SettingsError) as raised:
        Keys(Settings(**settings))
    assert "s3cret" not in str(raised.value)


def test_a_name_may_have_two_keys_while_one_is_replaced():
    keys = Keys(Settings(api_keys="ada:old, ada:new:er"))
    assert keys.caller("old") == keys.caller("new:er") == keys.named("ada")
    for wrong in (None, "", "ada", "ol", "密钥"):
        with pytest.raises(UnauthorizedError):
            keys.caller(wrong)


def test_ceilings_are_checked():
    assert ceilings_in(Settings(ceilings="top_k=7"))["top_k"] == 7
    for wrong in ("top_k", "top_k=0", "topk=7"):
        with pytest.raises(SettingsError):
            ceilings_in(Settings(ceilings=wrong))
