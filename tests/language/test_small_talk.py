import pytest

from citewise.language.question import parsed


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Hi!", "greeting"),
        ("ＨＥＬＬＯ there, who are you?", "introduction"),
        ("你好呀，你是谁？", "introduction"),
        ("okay, thanks a lot", "thanks"),
        ("好的，再见", "farewell"),
        ("Hi, how long is the warranty?", None),
        ("history", None),
        ("help desk", None),
        ("你好，报销要多久？", None),
        ("there", None),
    ],
)
def test_only_a_whole_pleasantry_is_small_talk(message, kind):
    assert parsed(message).small_talk == kind
