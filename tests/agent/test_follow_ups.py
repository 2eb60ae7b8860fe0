import pytest

from citewise import connect
from citewise.language.question import parsed
from tests.support.fakes import STRONG, asking
from tests.support.paths import write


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
    assert parsed(question).is_follow_up == expected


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


def test_quote_mode_follows_a_conversation(library, docs):
    for name, months in (("Heron", 12), ("Osprey", 30)):
        text = f"# {name} pump\n\nThe {name} pump lifts water. The warranty is {months} months."
        write(docs / f"{name}.md", text)
    write(docs / "office.md", "The office opens at nine in the morning.")
    library.ingest(docs)
    with connect(library=library) as client:
        for name, months in (("Heron", 12), ("Osprey", 30)):
            client.ask(f"What does the {name} pump do?", session="s")
            client.ask("thanks", session="s")
            answer = client.ask("How long is its warranty?", session="s")
            assert [c.source for c in answer.citations] == [f"{name}.md"]
            assert f"{months} months" in answer.answer
        assert "Osprey" in client.ask("Summarise this document", session="s").answer
        assert "nine" in client.ask("When does the office open?", session="s").answer
        assert "which document" in client.ask("Summarise this document").answer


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


def test_quote_mode_surveys(examples):
    with connect(library=examples) as client:
        assert client.ask("你有哪些文档？", context={"max_documents": 2}).answer.endswith(
            "共 5 份文档，列出了 2 份。"
        )
        each = client.ask("Which documents mention Kilnmoor Works?")
        assert {c.source for c in each.citations} == {"suppliers.txt", "ts-200-manual.md"}
        assert client.ask("Which documents mention penguins?").status == "unknown"
        assert {c.source for c in client.ask("总结一下差旅报销制度").citations} == {
            "差旅报销制度.md"
        }
        assert "25 euros" in client.ask("Summarise the cost of a repair").answer
        asked = "报销流程的主要内容是什么？"
        assert client.ask(asked, context={"max_retries": 0}).current_query == asked


def test_a_follow_up_does_not_quote_the_earlier_answer_again(tmp_path):
    files = {"kiln.md": "# Kiln\n\n## Price\n\nNinety euros.\n\n## Care\n\nBrush it weekly."}
    scores = {("cost?\nHow", "Ninety"): STRONG, ("cost?\nHow", "Brush"): STRONG + 0.1}
    history = [{"role": "user", "content": "What does the kiln cost?"}]
    with asking(tmp_path, files) as ask:
        answer = ask("How is it cleaned?", scores | {"euros": 1, "weekly": 1.5}, history=history)
    assert [cited.quote for cited in answer.citations] == ["Brush it weekly."]
