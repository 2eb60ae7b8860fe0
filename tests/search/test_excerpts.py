import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.documents.markup import typed
from citewise.search.excerpts import blocks_of, excerpts, widened

PARTS = [
    "A plain sentence stands here.",
    "这是一个普通的句子。",
    "Run this:",
    "```\nmake all\n\nmake test\n```",
    "1. Open the lid.\n2. Lift the tray.",
    "- one thing\n- another thing",
    "| a | b |\n|-|-|\n| 1 | 2 |",
    "```",
]


@pytest.mark.parametrize(
    "together",
    [
        "Kilnmoor is in Porto. It was founded in 1987.",
        "北辰公司位于苏州市。它成立于一九八七年。",
        "Can I return it? Yes, within thirty days.",
        "Bring these:\n\n- a valid passport\n- a recent photo",
        "Do as follows.\n\n```\nmake. Then\n\nmake test\n```\n\nwhere make is the GNU one.",
        "Steps:\n\n1. Open it. Wait a while.\n\n   ```\n   lid up\n   ```\n\n2. Lift the tray.",
        "Example 10.15. Its form\n\n```\nport 80\n```",
        "Rule 4. Dogs are kept on a lead.",
    ],
)
def test_its_last_words_are_never_shown_without_the_rest(together):
    text = f"Something else comes first.\n\n{together}\n\nAnother topic follows."
    end = text.index(together) + len(together)
    assert text[slice(*widened(typed(text), (end - 2, end), size=60))].count(together) == 1


def test_a_row_is_scored_with_its_header():
    table = "| Part | Price |\n|---|---|\n| tip | 4 |\n| cap | 9 |"
    first, second = excerpts(typed(table))
    assert table[slice(*first.span)] == "| tip | 4 |"
    assert second.focus.text == "| Part | Price |\n|---|---|\n| cap | 9 |"


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=12), st.data())
def test_blocks_cover_the_text_and_widening_keeps_them_whole(parts, data):
    text = "\n\n".join(parts)
    spans = blocks_of(typed(text))
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    core = data.draw(st.sampled_from(spans))
    start, end = widened(typed(text), core, data.draw(st.integers(0, 300)))
    assert start <= core[0] < core[1] <= end
    assert start in dict(spans)
    assert end in dict(spans).values()
