from hypothesis import given
from hypothesis import strategies as st

from citewise.documents.chunking import chunk, labelled, windows
from citewise.documents.document import Block, Document, Heading
from citewise.text.sentences import sentences


def words(text):
    return len(text.split())


def test_passages_carry_their_heading_path_and_page():
    parts = [
        *(Heading("A", 1), Heading("B", 2), Block("one", 1), Block("two", 1), Block("three", 2)),
        *(Heading("Bare", 2), Heading("C", 2), Block("four", 2), Heading("Also bare", 1)),
    ]
    assert [(c.text, c.headings, c.page) for c in chunk(Document(parts, "A"), words, 50)] == [
        ("one\n\ntwo", ("A", "B"), 1),
        ("three", ("A", "B"), 2),
        ("four", ("A", "C"), 2),
    ]


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    text = " ".join(["This has five short words."] * 6)
    assert [words(c.text) for c in chunk(Document([Block(text)]), words, 25)] == [15, 15]


def test_a_long_sentence_stays_whole():
    text = "You may return it, " + "for any reason at all, " * 6 + "unless it was used."
    assert [c.text for c in chunk(Document([Block(text)]), words, 20)] == [text]


def test_a_long_label_keeps_the_title_and_the_nearest_heading():
    parts = [Heading("Far " * 20, 1), Heading("Near", 2), Block("text")]
    assert chunk(Document(parts, "Title"), words, 20)[0].label == "Title > Near"


paragraphs = st.text(alphabet="abc 中文。.,，\nA", max_size=300).map(lambda text: f"x{text}x")


@given(st.lists(paragraphs, max_size=5), st.text("T ", max_size=60), st.integers(16, 80))
def test_no_word_is_lost_or_doubled_and_passages_fit(texts, title, limit):
    chunks = chunk(Document([Block(text) for text in texts], title), len, limit)
    kept = filter(str.isalnum, "".join(c.text for c in chunks))
    assert list(kept) == list(filter(str.isalnum, "".join(texts)))
    for piece in chunks:
        fits = len(labelled(piece.label, piece.text)) <= limit + 1
        assert fits or (len(piece.text) <= 3 * limit and len(sentences(piece.text)) <= 2)


@given(paragraphs, st.integers(4, 40))
def test_windows_fit_and_cover_the_text(text, budget):
    parts = windows(text, len, budget)
    assert max(map(len, parts)) <= budget
    assert "".join("".join(parts).split()) == "".join(text.split())
