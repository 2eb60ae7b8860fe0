import pytest

from citewise.core.errors import UsageError
from citewise.evaluation.cases import read_cases
from citewise.evaluation.scoring import contains


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "q").write_bytes(text.encode(encoding))
    return [
        (
            case.question,
            case.answers,
            case.sources,
            [m.content for m in case.history],
            case.unanswerable,
        )
        for case in read_cases(tmp_path / "q")
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "question,answers,sources,history,unanswerable\n"
            "多久？,24|two years,a.md,Hi,\nWhy?,,,,yes",
            "utf-8-sig",
        ),
        (
            "My tests;;\r\n\r\nQuestion;Expected Answer;Expected_source;History;Notes\r\n"
            '多久？;"24\ntwo years";a.md;Hi;x\r\n;;\r\nWhy?;Unanswerable\r\n',
            "utf-16",
        ),
        (
            "问题\t答案\t来源\t历史\t无法回答\n"
            "多久？\t24 | two years\ta.md\tHi\t否\nWhy?\t\t\t\t是",
            "gbk",
        ),
        (
            '{"question": "多久？", "answers": [24, "two years"], "source": "a.md", '
            '"history": ["Hi"]}\n\n{"question": "Why?", "answerable": false}',
            "utf-8",
        ),
    ],
)
def test_every_way_of_saving_gives_the_same_questions(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [
        ("多久？", ["24", "two years"], ["a.md"], ["Hi"], False),
        ("Why?", [], [], [], True),
    ]


def test_in_a_single_column_a_comma_is_part_of_the_question(tmp_path):
    assert [case[0] for case in read(tmp_path, "question\nIf so, why?\nAnd then, how?")] == [
        "If so, why?",
        "And then, how?",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "headed"),
        ("a,b\n1,2", "headed"),
        ("question,answer\n", "no questions"),
        ("question,answer\n,24", "line 2"),
        ("question,answer\nWhy?,a\nIf so, why?,b", "line 3 has more cells"),
        ("question,unanswerable\nWhy?,perhaps", "line 2"),
        ('{"question": "a"}\n[1]', "line 2"),
    ],
)
def test_a_wrong_file_says_where(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "wanted", "expected"),
    [
        ("It costs €3,128.50.", "3128.5", True),
        ("每晚六百五十元", "六百五十", True),
        ("240 months", "24", False),
        ("3.5 kg", "35", False),
        ("anything", "?", False),
    ],
)
def test_an_expected_answer_matches_as_whole_words(text, wanted, expected):
    assert contains(text, wanted) is expected
