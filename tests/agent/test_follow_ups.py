import pytest

from citewise.language.question import parsed
from tests.support.fakes import STRONG, asking


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        *((q, True) for q in ("How long is its warranty?", "And for base stations?", "那上海呢？")),
        ("What is the IT policy?", False),
        ("Where is Brackwater Radio and when was it founded?", False),
        ("其他城市的住宿标准是多少？", False),
    ],
)
def test_a_pronoun_hints_at_a_follow_up(question, expected):
    assert parsed(question).refers_back == expected


def test_the_scores_choose_between_a_follow_up_and_a_new_topic(tmp_path):
    files = {
        "heron.md": "# Heron\n\nIt lifts water.\n\n## Weight\n\nNine kilos.",
        "osprey.md": "# Osprey\n\n## Weight\n\nTwo kilos.",
        "it.md": "# IT\n\nLock your screen.",
    }
    scores = {
        ("Heron", "lifts water"): STRONG,
        ("weight", "kilos"): 0.5,
        ("do?\nWhat is the weight", "Nine kilos"): STRONG,
        ("IT rule", "Lock"): 1.0,
    }
    history = [{"role": "user", "content": "What does the Heron do?"}]
    with asking(tmp_path, files) as ask:
        weight = ask("What is the weight?", scores, history=history)
        assert [cited.quote for cited in weight.citations] == ["Nine kilos."]
        assert ask("What is the IT rule?", scores, history=history).citations[0].source == "it.md"
        assert ask("Is there parking?", scores, history=history).status == "unknown"


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("What documents do you have?", "catalogue"),
        ("你有哪些文档？", "catalogue"),
        ("Summarize this paper", "summary"),
        ("总结一下这篇论文", "summary"),
        ("How do I summarize data in a pivot table?", "passages"),
        ("What documents do I need for a visa?", "passages"),
        ("Which files does the installer change?", "passages"),
        ("Which articles of the treaty apply?", "passages"),
        ("报销需要哪些文件？", "passages"),
    ],
)
def test_questions_about_whole_documents_are_recognised(question, kind):
    asked = parsed(question)
    assert (asked.asks_for_the_catalogue, asked.asks_for_a_summary) == (
        kind == "catalogue",
        kind == "summary",
    )


def test_a_follow_up_does_not_quote_the_earlier_answer_again(tmp_path):
    files = {"kiln.md": "# Kiln\n\n## Price\n\nNinety euros.\n\n## Care\n\nBrush it weekly."}
    scores = {("cost?\nHow", "Ninety"): STRONG, ("cost?\nHow", "Brush"): STRONG + 0.1}
    history = [{"role": "user", "content": "What does the kiln cost?"}]
    with asking(tmp_path, files) as ask:
        answer = ask("How is it cleaned?", scores | {"euros": 1, "weekly": 1.5}, history=history)
    assert [cited.quote for cited in answer.citations] == ["Brush it weekly."]
