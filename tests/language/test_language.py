import pytest

from citewise.language.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How long is the warranty?", "en"),
        ("What is 东北电气发展股份有限公司?", "en"),
        ("What's 的 for?", "en"),
        ("保修期", "zh"),
        ("Dense Passage Retrieval 的 batch size 是多少？", "zh"),
    ],
)
def test_borrowed_words_do_not_change_the_language(text, language):
    assert language_of(text) == language
