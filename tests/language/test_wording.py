"""Questions as people type them."""

import pytest

from citewise.language.comparisons import sides_of
from citewise.language.question import parsed, shortened
from citewise.language.spelling import respelled

FOUND = (
    "The boiler pressure and min_flow rate. "
    "请查看远程控制的营业收入。事假须提前申请。营业收入见下。"
)
COMMON = {"boiler", "pressure", "rate", "race", "查看", "远程"}


def count_tokens(word):
    return 1 if word in COMMON else 3


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("bolier presure", "boiler pressure"),
        ("怎么察看营收", "怎么查看营业收入"),
        ("远成控制", "远程控制"),
        *((same, same) for same in ("race", "max_flow", "丧假有几天", "Is Rato a boiler?")),
    ],
)
def test_slips_and_short_forms_are_mended_and_other_words_are_not(typed, meant):
    assert respelled(typed, FOUND, count_tokens) == meant


def test_a_very_long_message_keeps_its_question():
    chatter = "We talked about the weather for a long time. " * 20
    for message in (f"{chatter}Who owns the mill?", f"Who owns the mill? {chatter}"):
        assert "Who owns the mill?" in shortened(message)
        assert len(shortened(message)) < 400


@pytest.mark.parametrize(
    ("message", "keeps_year"),
    [
        ("I moved here in 2019. What is the parking fee?", False),
        ("What is the fee if I joined in 2019?", False),
        ("我是2019年入职的，年假有几天？", False),
        ("I want to know the revenue in 2019", True),
        ("In 2019, what was the revenue?", True),
    ],
)
def test_a_year_in_the_askers_own_story_is_beside_the_point(message, keeps_year):
    assert bool(parsed(message).periods) == keeps_year


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("gas vs electric heating", ["gas", "electric"]),
        ("What is the difference between red, green and blue?", ["red", "green", "blue"]),
        ("病假和事假有什么区别", ["病假", "事假"]),
        ("Do I need a passport and a visa?", []),
    ],
)
def test_the_sides_of_a_comparison(question, sides):
    assert [side.name for side in sides_of(question)] == sides


def test_an_identifier_is_mended_even_if_each_of_its_parts_was_found():
    found = "Set boiler_pressure, or presure as some write it."
    assert respelled("boiler_presure", found, count_tokens) == "boiler_pressure"
