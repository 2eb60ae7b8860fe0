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
