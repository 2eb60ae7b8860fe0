import pytest

from citewise.answering.checking.drafts import put_together, renumbered, take_apart


def keeping(answer, *dropped):
    rows = take_apart(answer)
    for claim in (claim for row in rows for claim in row.claims):
        if not any(word in claim.text for word in dropped):
            claim.markers = [spot.cited for spot in claim.spots]
    return put_together(rows)


@pytest.mark.parametrize(
    "answer", ["One is here [1]. Two is `a[7]` [2][3].", "One is here.[1] Two is `a[7]`. 【2, 3】"]
)
def test_markers_stay_with_their_sentence_however_they_are_written(answer):
    assert keeping(answer) == "One is here. [1] Two is `a[7]`. [2][3]"


@pytest.mark.parametrize(
    "answer",
    [
        "One is 5 [1], and two is 6. [2][3]",
        "一是五 [1]，二是六。 [2]",
        "| Part | Price | Size |\n|---|---|---|\n| tip [3] | 4 [1]; or 5 [2] | not found |",
    ],
)
def test_a_marker_stays_where_it_was_put(answer):
    assert keeping(answer) == answer


def test_a_list_keeps_its_shape():
    answer = "Steps:\n\n1. Open it [1].\n2. Wrong [1].\n   - Close it [2]."
    assert keeping(answer, "Wrong") == "Steps:\n\n1. Open it. [1]\n   - Close it. [2]"
    assert keeping(answer, "Wrong", "Open", "Close") == ""


def test_a_table_keeps_its_header_while_any_row_stays():
    answer = "| Part | Price |\n|--|--|\n| tip | 4 [1] |\n| cap | 9 [2] |"
    assert take_apart(answer)[0].claims[0].statement == "Part tip, Price 4"
    assert keeping(answer, "tip") == "| Part | Price |\n|---|---|\n| cap | 9 [2] |"
    assert keeping(answer, "tip", "cap") == ""


def test_a_listing_is_one_claim_and_is_not_touched():
    assert (
        keeping("```py\nx = a[1]\n\n\ny = 2. Z\n``` [2]")
        == "```py\nx = a[1]\n\n\ny = 2. Z\n```\n[2]"
    )


def test_a_listing_inside_a_step_keeps_its_indent_and_blank_lines():
    answer = "1. Run it [1]:\n\n   ```\n   go\n   ``` [1]\n\n   Then wait [1]."
    assert keeping(answer) == "1. Run it: [1]\n\n   ```\n   go\n   ```\n   [1]\n\n   Then wait. [1]"


def test_a_paragraph_of_advice_has_one_label_and_can_be_read_again():
    shown = keeping("Take the tip [1][own]. It is cheaper [own].")
    assert shown == "*The model's own view:* Take the tip. [1] It is cheaper."
    assert keeping(renumbered(shown, {1: 1})) == shown
