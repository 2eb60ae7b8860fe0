import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.documents.markup import typed
from citewise.language.sentences import sentence_spans, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["It costs 3.5 euros.", "Dr. Lee of the U.S. Navy agreed!", "Why?"],
        ["See Fig. 2 and Smith et al. (2020).", "J. K. Rowling said no.", "42 people left."],
        ['He said "stop."', "Then he left.[3]", "Nobody knew, e.g. the cook."],
        ["他说：“好。”", "她读了《你好！世界》。", "真的吗？"],
    ],
)
def test_sentences_end_where_a_reader_would_stop(expected):
    assert sentences(" ".join(expected)) == expected


def test_chinese_needs_no_spaces():
    assert sentences("第一句。第二句！") == ["第一句。", "第二句！"]


def test_a_wrapped_line_is_one_sentence():
    text = "The sensor reports its readings every quarter of an hour to the\nBase Station."
    assert sentences(text) == [text]


def test_an_excerpt_that_begins_in_mid_line_is_still_one_sentence():
    assert len(sentences("Stations are covered for\n36 months.")) == 1


def test_items_rows_and_short_lines_stand_alone():
    lines = ["Steps:", "1. Open it", "2. Close it", "| a. B | c |", "Phone: 123", "Room: 4"]
    text = "\n".join(lines)
    assert [text[a:b] for a, b in sentence_spans(text, typed(text).items)] == lines


@given(st.text(alphabet="aB1 .!?\n|-。“”《》中[]"))
def test_spans_are_ordered_and_lose_only_white_space(text):
    spans = sentence_spans(text)
    bounds = [bound for span in spans for bound in span]
    assert bounds == sorted(bounds)
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
