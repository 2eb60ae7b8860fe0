import pytest

from citewise.language.terms import content_words, terms, unmatched_words


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("running", "It runs daily."),
        ("GPU", "Trained on eight GPUs."),
        ("ＰＰＲ－９０８７", "Error PPR-9087 appears."),
        ("9087", "Error PPR-9087 appears."),
        ("ppr9087", "错误PPR-9087表示探头悬空"),
        ("max_retries", "Set maxRetries to four."),
        ("retry", "Set max_retries to four."),
        ("报销", "差旅报销制度"),
        ("青岚", "青岚泵站"),
        ("cafe", "The café opens."),
        ("file", "The ﬁle is open."),
        ("1000", "It costs 1,000 euros."),
        ("IT", "Ask the IT department."),
    ],
)
def test_every_term_of_the_query_is_in_the_text(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


@pytest.mark.parametrize(
    ("query", "text"),
    [("PPR-9087", "PPR-9120 and 9087"), ("3.5", "35"), ("3-5", "35"), ("C++", "C")],
)
def test_a_look_alike_lacks_the_whole_identifier(query, text):
    assert terms(query)[0] not in terms(text)


def test_grammar_is_not_content():
    assert content_words("What is the warranty of the TS-200?") == ["warranty", "TS-200"]
    assert content_words("住宿的标准是多少？") == ["住宿", "标准"]


def test_unmatched_words_see_through_inflection():
    assert unmatched_words("Who supplies ceramic tips?", "The tip is supplied.") == ["ceramic"]
