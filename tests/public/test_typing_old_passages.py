from hypothesis import given
from hypothesis import strategies as st

from citewise.documents.chunking import chunk
from citewise.documents.formats.markdown import from_text
from citewise.migrations.passages import with_items

PARTS = [
    "A plain sentence stands here. Another follows it.",
    "## A heading",
    "```\nmake all\n\n| not | a row |\nmake test\n```",
    "1. Open the lid of the box.\n2. Lift the tray.\n   Then wait a while.",
    "| a | b |\n|-|-|\n| 1 | 2 |\n| 3 | x \\| y |",
]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=10), st.integers(20, 60))
def test_an_old_passage_gets_the_items_of_a_new_one_and_keeps_them(parts, limit):
    chunks = list(
        chunk(from_text("\n\nNext.\n\n".join(parts)), lambda text: len(text.split()), limit)
    )
    fields = ("text", "headings", "section", "joint", "share")
    old = [{"position": n} | {k: getattr(c, k) for k in fields} for n, c in enumerate(chunks)]
    upgraded = with_items(old)
    found = [[(i["kind"], i["start"], i["end"]) for i in p.get("items", [])] for p in upgraded]
    assert found == [[(i.kind, i.start, i.end) for i in c.items] for c in chunks]
    assert with_items(upgraded) == upgraded
