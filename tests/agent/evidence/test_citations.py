import pytest

from citewise import Citation
from citewise.agent.evidence.citations import write_answer
from citewise.text.excerpts import excerpts

TABLE = "| Part | Price |\n|---|---|\n| tip | 4 |\n| cap | 9 |"


def quotable(text):
    return [text[slice(*excerpt.span)] for excerpt in excerpts(text)]


def written(*quotes):
    return write_answer([Citation(n=n, source="a", quote=q) for n, q in enumerate(quotes, 1)])


@pytest.mark.parametrize(
    "together",
    [
        "Kilnmoor is in Porto. It was founded in 1987.",
        "北辰公司位于苏州市。它成立于一九八七年。",
        "Can I return it? Yes, within thirty days.",
        "Bring these:\n\n- a valid passport\n- a recent photo",
        "The permit is needed. Always.",
    ],
)
def test_a_sentence_is_quoted_with_what_it_needs(together):
    assert together in quotable(f"Something else comes first. {together}\n\nAnother topic follows.")


def test_a_row_is_scored_with_its_header():
    first, second = excerpts(TABLE)
    assert TABLE[slice(*first.span)] == "| tip | 4 |"
    assert second.focus == "| Part | Price |\n|---|---|\n| cap | 9 |"


def test_every_sentence_has_its_marker_and_wrapped_lines_are_joined():
    assert written("It is in\nthe box. It is red.", "第一句，\n接着说。") == (
        "It is in the box. [1] It is red. [1]\n\n第一句，接着说。 [2]"
    )


def test_a_table_keeps_its_shape():
    assert written(TABLE) == f"{TABLE}\n\n[1]"


def test_a_documents_own_brackets_do_not_pass_for_markers():
    assert written("As shown in [2], use `argv[1]`.") == "As shown in ［2］, use `argv[1]`. [1]"
