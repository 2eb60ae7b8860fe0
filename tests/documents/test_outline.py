import pytest

from citewise.documents.outline import sections
from citewise.documents.readers import read_document


def outline(name, text):
    found = sections(read_document(name, text.encode()).parts)
    return [(s.headings, " ".join(part.text for part in s.parts)) for s in found]


def test_a_box_belongs_to_its_section():
    text = "## Oil\n\nUse grade 40.\n\n### Warning\n\nIt is hot.\n\nThen refill."
    assert outline("a.md", text) == [(("Oil",), "Use grade 40. Warning:\nIt is hot. Then refill.")]


@pytest.mark.parametrize(
    "entries",
    [
        ["第一条 禁止烟火。", "第二条 禁止露营。"],
        ["Article 1. No fires.", "Article 2. No tents."],
        ["Q: Dogs?\nA: Yes.", "Q: Cats?\nA: No."],
    ],
)
def test_each_entry_is_a_section_even_without_blank_lines(entries):
    assert [text for _, text in outline("a.txt", "\n".join(entries))] == entries


BODY = "The tenant keeps the garden tidy, pays for the water, and lets the owner in on request."


def headings(text, name="a.txt"):
    return [" > ".join(names) for names, _ in outline(name, text)]


@pytest.mark.parametrize("between", ["\n\n", "\n", " "])
def test_run_in_titles_head_their_clauses(between):
    clauses = ["1. TERM", f"1.1 Start. {BODY}", f"1.2 Notice period: {BODY}"]
    clauses += [f"2. Use of the Shed. {BODY} See section 3. It applies.", f"3. Law. {BODY}"]
    assert headings(between.join(clauses)) == [
        *("1. TERM > 1.1 Start", "1. TERM > 1.2 Notice period"),
        *("2. Use of the Shed", "3. Law"),
    ]


def test_clauses_with_no_title_are_named_by_their_numbers_until_an_exhibit():
    text = "\n\n".join([*(f"  {n}. {BODY * 4}" for n in range(5)), "Exhibit A", "A map."])
    assert headings(text) == [*(f"§ {n}" for n in range(5)), ""]


def test_chinese_clauses_and_articles_are_named():
    body = "承租人应保持庭院整洁，按时缴纳水费，并在出租人提出要求时允许其进入查看。"
    text = "\n".join(
        f"{n}、{title}\n{body}" for n, title in zip("一二三", ["期限", "用途", "争议"], strict=True)
    )
    assert headings(text) == ["一、期限", "二、用途", "三、争议"]
    assert headings(f"第一章 总则\n第一条 {body}") == ["第一章 总则 > 第一条"]


@pytest.mark.parametrize(
    "text",
    [
        "Set it up:\n\n1. Open Settings. Wait.\n2. Click Save.\n3. Close the lid.\n4. Done.",
        "\n".join(f"{n}. {BODY}" for n in range(1, 8)),
        "1. 梅菜放到清水中\n2. 加入食用盐\n3. 大火煮二十分钟\n4. 起锅装盘",
    ],
)
def test_steps_are_no_clauses(text):
    assert headings(text) == [""]


def test_a_list_within_a_clause_does_not_take_the_next_clauses_number():
    steps = "\n".join(f"{n}. Ring the bell." for n in (1, 2, 3))
    text = f"1. Term. {BODY}\n\n2. Keys. {BODY}\n\n{steps}\n\n3. Law. {BODY}"
    assert headings(text) == ["1. Term", "2. Keys", "3. Law"]


def test_a_boxed_section_and_lettered_items_are_prose():
    items = "    (a) you keep this notice in each copy; and\n\n    (b) you say so;"
    box = "\n".join(
        ["*" * 40, *(f"*  {x:36}*" for x in ("2. Risk", "-------", "", "It is yours.")), "*" * 40]
    )
    found = outline("a.txt", f"1. Use\n------\n\nYou may copy it if:\n\n{items}\n\n{box}\n")
    assert found[1] == (("2. Risk",), "It is yours.")
    assert "`" not in found[0][1]


def test_two_contracts_in_one_file_each_keep_their_clauses():
    titles = [
        f"{n}. {name}" for name, count in (("Lease", 3), ("Loan", 5)) for n in range(1, count + 1)
    ]
    assert headings("\n\n".join(f"{title}. {BODY * 3}" for title in titles)) == titles


def test_clauses_may_be_numbered_in_brackets():
    assert headings("\n\n".join(f"({n}) {BODY * 4}" for n in range(1, 6)))[3] == "§ 4"
