import pytest

from citewise import connect
from citewise.agent.question.follow_ups import Exchange, standalone
from citewise.agent.question.whole_documents import reading_for
from tests.support.paths import write


@pytest.mark.parametrize(
    ("previous", "question", "expected"),
    [
        (
            "What does the TS-200 measure?",
            "How long is its warranty?",
            "How long is TS-200's warranty?",
        ),
        ("Where is Kilnmoor Works?", "When was it founded?", "When was Kilnmoor Works founded?"),
        ("Where is Kilnmoor Works?", "What about Brackwater Radio?", "Where is Brackwater Radio?"),
        (
            "How long is the warranty on a sensor?",
            "And for base stations?",
            "How long is the warranty on base stations?",
        ),
        ("北京的住宿标准是多少？", "那上海呢？", "上海的住宿标准是多少？"),
        ("TS-200 是什么？", "它的保修期多久？", "TS-200的保修期多久？"),
        *(
            ("Where is Kilnmoor Works?", changed, changed)
            for changed in (
                "How much is a repair?",
                "Is it possible to return a product?",
                "Where is Brackwater Radio and when was it founded?",
                "其他城市的住宿标准是多少？",
            )
        ),
    ],
)
def test_a_follow_up_is_filled_in_and_a_new_topic_is_left_alone(previous, question, expected):
    assert standalone(question, [Exchange(previous, previous, "", [])]) == expected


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
        ("Which papers use BM25?", "each"),
        ("哪些论文用了 BM25？", "each"),
        ("Summarize this paper", "summary"),
        ("总结一下这篇论文", "summary"),
        ("What documents do I need for a visa?", "passages"),
        ("Which files does the installer change?", "passages"),
        ("Which articles of the treaty apply?", "passages"),
        ("报销需要哪些文件？", "passages"),
    ],
)
def test_questions_about_whole_documents_are_recognised(question, kind):
    assert reading_for(question) == kind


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
