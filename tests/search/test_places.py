"""Named places, going on from one, and summaries. No passage gets a good score here."""

import pytest

from tests.support.fakes import asking

NUMERALS = [
    "一",
    "二",
    "三",
    "四",
    "五",
    "六",
    "七",
    "八",
    "九",
    "十",
    "十一",
    "十二",
    "十三",
    "十四",
]
LONG = [f"Paragraph {n} tells of the mill and of those who worked in it. " * 6 for n in range(9)]
FILES = {
    "公园条例.txt": "\n\n".join(f"第{h}条　须遵守规定{n}号。" for n, h in enumerate(NUMERALS, 1)),
    "byelaws.md": "# Byelaws\n\nArticle 1. No fires.\n\nArticle 2. No tents.\n\n"
    "Article 3. A breach of Article 2 costs ten pounds.",
    "lease.md": "# Lease\n\n3.1 Rent is due monthly.\n\n3.2 Pets need consent.\n\n3.3 No lodgers.",
    "mill.md": "# The Mill\n\n## Abstract\n\nWe date the mill.\n\n## 1 Method\n\n### 1.1 Rings\n\n"
    "We count rings.\n\n## 2 History\n\n"
    + "\n\n".join(map(str.strip, LONG))
    + "\n\n## 3 Conclusion\n\nIt was built in 1702.",
    "hosts.md": "# Hosts\n\n```\n127.0.1.1 box\n```",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with asking(tmp_path_factory.mktemp("places"), FILES) as ask:
        yield ask


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("公园条例第13条写了什么", "第十三条　须遵守规定13号。"),
        ("第三条是什么？", None),
        ("What does article 2 of the byelaws say?", "Article 2. No tents."),
        ("clause 3.2 of the lease", "3.2 Pets need consent."),
        ("what does section 1.1 say", "We count rings."),
    ],
)
def test_a_numbered_place_is_read_directly(ask, question, quote):
    [cited] = ask(question, context={} if quote else {"within": "公园条例.txt"}).citations
    assert cited.quote == (quote or "第三条　须遵守规定3号。")


@pytest.mark.parametrize("question", ["What does article 40 say?", "why is 127.0.1.1 there"])
def test_other_numbers_are_searched_for(ask, question):
    assert ask(question).status == "unknown"


def test_go_on_reads_the_rest_with_nothing_lost_or_repeated(ask):
    first = ask("Read section 2 of the mill", session="reading")
    assert first.answer.endswith("There is more: say “go on”.")
    second = ask("go on", session="reading")
    said = " ".join(cited.quote for cited in first.citations + second.citations)
    assert said.split() == " ".join(LONG).split()
    assert "1702" in ask("继续", session="reading").answer
    assert ask("go on", session="reading").status == "unknown"


def test_a_summary_is_the_abstract_the_conclusion_and_the_outline(ask):
    answer = ask("Summarise the mill paper")
    assert [cited.quote for cited in answer.citations] == [
        "We date the mill.",
        "It was built in 1702.",
    ]
    assert "2 History" in answer.answer


@pytest.mark.parametrize("question", ["Who are you?", "你好，请做个自我介绍"])
def test_it_says_who_it_is(ask, question):
    answer = ask(question)
    assert (answer.status, "citewise" in answer.answer) == ("chat", True)
