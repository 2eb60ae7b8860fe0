from hypothesis import given
from hypothesis import strategies as st

from citewise.core.passage import labelled
from citewise.documents.chunking import chunk, windows
from citewise.documents.document import Block, Document, Heading, Row, Table
from citewise.language.sentences import sentences


def words(text):
    return len(text.split())


def letters(text):
    return len("".join(text.split()))


def test_passages_carry_their_heading_path_and_page():
    parts = [
        *(Heading("A", 1), Heading("B", 2), Block("one", 1), Block("two", 1), Block("three", 2)),
        *(Heading("Bare", 2), Heading("C", 2), Block("four", 2), Heading("Also bare", 1)),
    ]
    assert [(c.text, c.headings, c.page) for c in chunk(Document(parts, "A"), words, 50)] == [
        ("one\n\ntwo", ("A", "B"), 1),
        ("three", ("A", "B"), 2),
        ("Bare", ("A",), 2),
        ("four", ("A", "C"), 2),
        ("Also bare", (), 2),
    ]


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    text = " ".join(["This has five short words."] * 6)
    assert [words(c.text) for c in chunk(Document([Block(text)]), words, 25)] == [15, 15]


def test_a_long_sentence_stays_whole():
    text = "You may return it, " + "for any reason at all, " * 6 + "unless it was used."
    assert [c.text for c in chunk(Document([Block(text)]), words, 20)] == [text]


def test_a_long_label_keeps_the_title_and_the_nearest_heading():
    parts = [Heading("Far " * 20, 1), Heading("Near", 2), Block("text")]
    assert next(chunk(Document(parts, "Title"), words, 20)).label == "Title > Near"


paragraphs = st.text(alphabet="abc 中文。.,，\nA", max_size=300).map(lambda text: f"x{text}x")


@given(st.lists(paragraphs, max_size=5), st.text("T ", max_size=60), st.integers(16, 80))
def test_no_word_is_lost_or_doubled_and_passages_fit(texts, title, limit):
    chunks = list(chunk(Document([Block(text) for text in texts], title), letters, limit))
    kept = filter(str.isalnum, "".join(c.text for c in chunks))
    assert list(kept) == list(filter(str.isalnum, "".join(texts)))
    for piece in chunks:
        fits = letters(labelled(piece.label, piece.text)) <= limit
        assert fits or (letters(piece.text) <= 3 * limit and len(sentences(piece.text)) <= 2)


@given(paragraphs, st.integers(4, 40))
def test_windows_fit_and_cover_the_text(text, budget):
    parts = windows(text, len, budget)
    assert max(map(len, parts)) <= budget
    assert "".join("".join(parts).split()) == "".join(text.split())


@given(paragraphs, st.integers(16, 80))
def test_passages_are_slices_of_their_block_in_order(text, limit):
    offset = 0
    for piece in chunk(Document([Block(text)]), letters, limit):
        for part in piece.text.split("\n\n"):
            start = text.index(part, offset)
            assert not any(map(str.isalnum, text[offset:start]))
            offset = start + len(part)
    assert offset == len(text)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=60), st.integers(12, 40))
def test_every_part_of_a_table_has_its_top_and_every_row_is_in_one(sizes, limit):
    rows = [Row(["x " * size], number=n) for n, size in enumerate(sizes, start=2)]
    chunks = list(chunk(Document([Table(rows, ["a"], "In euros", "Sheet")]), words, limit))
    top = "In euros\n\n| a |\n|-|\n"
    assert all(c.text.startswith(top) and c.sheet == "Sheet" for c in chunks)
    placed = [
        (c.text[row.start : row.end], row.number)
        for c in chunks
        for row in c.items
        if row.kind == "row"
    ]
    assert placed == [(row.text, row.number) for row in rows]
    assert all((c.share is None) == (len(chunks) == 1) for c in chunks)


def test_a_row_too_long_for_a_passage_keeps_its_column_names():
    row = Row(["Pump", "It hums. " * 60, "7"], number=2)
    chunks = list(chunk(Document([Table([row], ["Name", "Notes", "Price"])]), words, 20))
    assert chunks[0].text.startswith("Name: Pump, Notes: It hums.")
    assert chunks[-1].text.endswith("Price: 7.")
    assert {c.wide_row.of_kind("row")[0].number for c in chunks} == {2}


def test_a_heading_that_states_something_and_heads_nothing_is_kept():
    parts = [
        Block("Returns are free."),
        Heading("No refunds after 30 days", 2),
        Heading("Contact", 2),
    ]
    texts = [c.text for c in chunk(Document([*parts, Block("Write.")]), words, 50)]
    assert texts == ["Returns are free.\n\nNo refunds after 30 days", "Write."]
