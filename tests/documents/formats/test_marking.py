"""A quotation is marked on its PDF page from the place that was stored with it."""

import io

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from citewise.library.source_panel import Cited
from tests.support.fakes import fake_library
from tests.support.pdfs import drawn, png

SAME = "The gate is locked at dusk by the warden."


def marked(docs, data, words, which=0):
    """For each page: the boxes of the passage with these words, as left and top in points."""
    (docs / "a.pdf").write_bytes(data)
    with fake_library() as library:
        library.ingest(docs)
        [entry] = library.scope().documents()
        passage = [p for p in library.scope().passages_of(entry.version) if words in p.text][which]
        source = library.viewer.open(library.store(), Cited(**passage.location(words), quote=words))
    pages = (source, *source.other_pages)
    return {each.page: [(box[0] * 595, box[1] * 842) for box in each.boxes] for each in pages}


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize(
    ("sentence", "heading"),
    [(SAME, "Article {}"), ("大门每天傍晚由管理员上锁。", "第{}条：")],
    ids=["en", "zh"],
)
def test_the_same_sentence_in_two_columns(docs, which, sentence, heading):
    page = [
        (left, top, text)
        for n, left in enumerate((50, 320), 1)
        for top, text in ((200 + 150 * n, f"{heading.format(n)} {sentence}"),)
    ]
    [(left, top)] = marked(docs, drawn(page), sentence, which)[1]
    assert (left > 300, abs(top - 342 - 150 * which) < 8) == (which == 1, True)


def test_a_sentence_that_crosses_pages_is_marked_on_both(docs):
    first, second = (
        "Boats that are left on the slipway after the end of the season are",
        "towed to the yard.",
    )
    found = marked(
        docs,
        drawn([(70, 700, first)], [(70, 150, f"{second} Fees are due in May.")]),
        f"{first} {second}",
    )
    assert {page: [round(top, -1) for _, top in boxes] for page, boxes in found.items()} == {
        1: [690],
        2: [140],
    }


@pytest.mark.real
@pytest.mark.slow
def test_a_scan_is_marked_where_ocr_found_the_words(docs):
    canvas = Canvas(file := io.BytesIO())
    lines = ["Harbour rules", *[""] * 12, "The gate closes at dusk.", *[""] * 10]
    canvas.drawImage(ImageReader(io.BytesIO(png(lines))), 0, 0, 595, 842)
    canvas.save()
    boxes = marked(docs, file.getvalue(), "The gate closes at dusk.")[1]
    assert any(abs(top - 690 / 1280 * 842) < 15 for _, top in boxes)


def test_a_paragraph_that_runs_into_the_next_column_is_marked_in_both(docs):
    left = ["The harbour office keeps a list of all boats."] * 7
    left.append("Boats that are left on the slipway in winter are")
    right = [
        "towed to the yard at the cost of their owners.",
        *["The yard is open on weekdays only, all year."] * 7,
    ]
    page = [
        (x, 100 + 12 * n, t) for x, own in ((50, left), (320, right)) for n, t in enumerate(own)
    ]
    boxes = marked(docs, drawn(page), f"{left[-1]} {right[0]}")[1]
    assert [(x > 300, y > 150) for x, y in boxes] == [(False, True), (True, False)]


def test_one_sentence_of_a_chinese_line_is_marked_alone(docs):
    [(left, _)] = marked(
        docs, drawn([(50, 99, "大门每天傍晚上锁。访客须在门卫处登记。")]), "访客须在门卫处登记。"
    )[1]
    assert left == pytest.approx(50 + 9 * 10, abs=3)


def test_a_page_with_no_text_can_be_turned_to(docs):
    (docs / "a.pdf").write_bytes(drawn([(50, 99, SAME)], [], [(50, 99, "Dogs stay outside.")]))
    with fake_library() as library:
        library.ingest(docs)
        [entry] = library.scope().documents()
        blank = library.viewer.open(
            library.store(), Cited(document=entry.id, revision=entry.revision, page=2)
        )
    assert (blank.page, blank.page_count, bool(blank.image)) == (2, 3, True)
