"""Match small, answer whole. The reranker is scripted, so these test only what follows from it."""

import pytest

from citewise.library.source_panel import Cited
from tests.support.fakes import MIDDLING, STRONG, asking

FILLER = "The workshop is swept at the end of every shift by whoever leaves last. "
STEPS = [f"{n}. Turn valve {name}. {FILLER * 3}".strip() for n, name in enumerate("ABCDEF", 1)]
FILES = {
    "pump.md": "# Pump\n\n## Draining\n\nTo drain the pump:\n\n"
    + "\n".join(STEPS)
    + f"\n\n## Restoring the settings\n\nType this:\n\n```\npump load  FILE\n```\n\n{FILLER * 30}"
    + "\n\nA failed restore leaves half of the settings.\n\n## Oil\n\nUse grade 40 oil.",
    "options.html": "<h1>Options</h1><dl>"
    + "".join(
        f"<dt>{name}</dt><dd><p>Sets a limit. {FILLER * 8}</p><p>The default is {n}.</p></dd>"
        for name, n in (("idle_time", 11), ("wake_time", 22), ("ramp_time", 33))
    )
    + "</dl>",
    "belt.md": f"# Belt\n\n## Notes on wear\n\nCheck it weekly. {FILLER * 15}\n\n"
    f"Cracks end its life.\n\n## Tension\n\nTighten it by hand. {FILLER * 20}\n\n"
    "## Tensioner\n\nOr tighten it with the Winder.\n\n"
    f"## Any spares?\n\nFirst unplug it. {FILLER * 11}Spare belts are in bay 4.",
    "winder.md": "# Winder\n\nThe crank is oiled quietly.",
    "问答.txt": "问：可以带狗吗？\n答：可以。须全程牵绳。\n\n问：有停车场吗？\n答：没有。",
    "门票.md": "# 门票\n\n本市居民的票价为十元。其他游客的票价为三十元。",
    "modes.md": "# Modes\n\n## Eco\n\nEco runs slower than turbo.\n\n## Turbo\n\nIt draws 9 amps.",
    **{
        f"{site}/notes.md": f"# Notes\n\nThe gate code is {n}."
        for site, n in (("Alder", 17), ("Birch", 58))
    },
    **{
        f"fees-{y}.md": f"# Fees {y}\n\nA locker costs {n} euros."
        for y, n in ((2020, 5), (2023, 7))
    },
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("whole"), FILES) as ask:
        yield ask


def test_one_matching_step_brings_every_step_under_one_marker(ask):
    answer = ask("how do I drain it with valve D", {"valve D": STRONG})
    [cited] = answer.citations
    assert cited.quote == "To drain the pump:\n\n" + "\n".join(STEPS)
    assert "valve D" in cited.highlight
    assert answer.answer.count("[1]") == 1
    assert cited.quote in answer.passages[0].text


def test_the_source_panel_finds_a_quote_that_spans_passages(ask):
    [cited] = ask("how do I drain it with valve D", {"valve D": STRONG}).citations
    source = ask.library.viewer.open(ask.library.store(), Cited(**cited.model_dump()))
    assert [cited.quote in shown.text for shown in source.passages if shown.cited] == [True]


def test_a_term_heads_all_of_its_definition(ask):
    answer = ask("default of wake_time", {"default is 22": STRONG})
    assert ["wake_time" in answer.answer, "22" in answer.answer] == [True, True]
    assert not any(other in answer.answer for other in ("11", "33"))


def test_a_question_and_its_answer_stay_together_and_apart_from_the_next(ask):
    quotes = [cited.quote for cited in ask("能带狗吗", {"带狗": STRONG}).citations]
    assert quotes == ["问：可以带狗吗？\n答：可以。须全程牵绳。"]


def test_a_rule_comes_with_its_otherwise(ask):
    assert "三十元" in ask("外地人的票价是多少", {"本市居民": STRONG}).answer


def test_a_comparison_shows_both_sides(ask):
    answer = ask("eco vs turbo", {"runs slower": STRONG})
    assert [cited.heading for cited in answer.citations] == ["Modes > Eco", "Modes > Turbo"]


def test_a_folders_name_is_the_outermost_heading(ask):
    answer = ask("What is the gate code at Birch?", {"Birch > Notes": STRONG, "gate": MIDDLING})
    assert [cited.source for cited in answer.citations] == ["Birch/notes.md"]


def test_the_latest_edition_is_the_only_one_shown(ask):
    answer = ask("What does a locker cost in the latest fees?", {"locker": STRONG})
    assert [cited.source for cited in answer.citations] == ["fees-2023.md"]


def test_a_year_decides_only_when_it_is_what_is_asked_about(ask):
    scores = {"7 euros": STRONG}
    assert "7 euros" in ask("I joined in 2011. What does a locker cost?", scores).answer
    unsure = ask("What did a locker cost in 2011?", scores)
    assert unsure.status == "unknown"
    assert "7 euros" in unsure.related[0].text


def test_closest_passages_are_offered_only_if_something_came_near(ask):
    unsure, lost = ask("Which grade?", {"grade 40": MIDDLING}), ask("Which grade?")
    assert (unsure.status, lost.status) == ("unknown", "unknown")
    assert unsure.answer.endswith("Closest passages: pump.md")
    assert (lost.related, "\n" in lost.answer) == ([], False)


def test_a_section_named_by_its_heading_is_shown_whole(ask):
    answer = ask('what does the section "Notes on wear" tell us', {"Check it": STRONG})
    assert all(words in answer.answer for words in ("Check it weekly", "Cracks end"))


def test_a_short_reply_to_a_question_in_a_heading_is_not_cut(ask):
    assert "First unplug it" in ask("where are the spare belts", {"bay 4": STRONG}).answer


def test_a_long_quotation_does_not_hide_one_that_is_as_likely(ask):
    answer = ask("how do I tighten it", {"by hand": STRONG, "with the Winder": STRONG - 0.5})
    assert [cited.heading for cited in answer.citations] == ["Belt > Tension", "Belt > Tensioner"]


def test_a_how_to_does_not_follow_a_cross_reference(ask):
    scores = {"with the Winder": STRONG, "crank": STRONG + 1}
    answer = ask("how do I tighten the tensioner quietly overnight", scores)
    assert answer.retry_count == 0


def test_a_document_mentions_whatever_it_names(ask):
    assert [cited.source for cited in ask("Which files mention cranks?").citations] == ["winder.md"]
    assert ask("Which files mention flywheels?").status == "unknown"


CLAUSES = [f"{n}. Rule {name} holds. {FILLER * 4}".strip() for n, name in enumerate("ABCDEFG", 1)]


def test_a_sections_last_lines_are_not_cut_off(tmp_path):
    text = f"The fan may stall. {FILLER * 12}Unless it is new, oil it."
    with asking(tmp_path, {"fan.md": f"# Fan\n\n{text}"}) as ask:
        assert ask("stalled fan", {"may stall": STRONG}).citations[0].quote == text
