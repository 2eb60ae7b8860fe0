"""For each sentence of a folder's PDFs: is it in one piece on its page, and is all of it marked?

python benchmarks/highlights.py FOLDER... [--show]

Both are judged by PDFium's own text and the places of its letters. Marking uses those too, and
reading uses their order to mend a block, so look at some pages as well.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import pypdfium2

from citewise.core.errors import UnreadableFileError
from citewise.core.items import GRID_LINES, Area
from citewise.documents.chunking import Chunk, chunk
from citewise.documents.formats.pdf.preview import Marker
from citewise.documents.formats.pdf.text_layer import printed_letters as letters
from citewise.documents.readers import read_document
from citewise.language.sentences import sentence_spans
from citewise.language.sizes import estimate_tokens
from citewise.sources.folders import list_files

SHORTEST = 12  # Letters. Less is a label or a page number.
COVERED = 0.95
SLACK = 0.004  # Of the page, around a box.

Letter = tuple[str, float, float]


def letters_on(page: pypdfium2.PdfPage) -> list[Letter]:
    """Each with its middle, as a share of the page as it is shown."""
    layer, (left, bottom, right, top) = page.get_textpage(), page.get_bbox()
    found = []
    for at in range(layer.count_chars()):
        box = layer.get_charbox(at)
        x = ((box[0] + box[2]) / 2 - left) / (right - left)
        y = (top - (box[1] + box[3]) / 2) / (top - bottom)
        for _ in range(page.get_rotation() // 90):
            x, y = 1 - y, x
        found += [
            (each, x, y) for each in letters(chr(pypdfium2.raw.FPDFText_GetUnicode(layer, at)))
        ]
    return found


def is_contiguous(wanted: str, text: str, may_turn: bool) -> bool:
    """A sentence may be in two pieces if its paragraph goes on in another column or page."""
    if wanted in text or not may_turn:
        return wanted in text
    fitting = next(size for size in range(len(wanted), -1, -1) if wanted[:size] in text)
    return wanted[fitting:] in text


def is_covered(wanted: str, marked: str) -> bool:
    """By nearly all of its letters, and by not many others."""
    found = (Counter(wanted) & Counter(marked)).total()
    return found >= COVERED * len(wanted) and len(marked) <= 1.5 * len(wanted) + SHORTEST


def under(areas: Sequence[Area], page: list[Letter]) -> str:
    return "".join(
        letter
        for letter, x, y in page
        if any(-SLACK <= x - a <= w + SLACK and 0 <= y - b <= h for _, a, b, w, h in areas)
    )


def sentences_of(passage: Chunk) -> Iterator[tuple[str, str]]:
    """Those of its prose, each with the text before it."""
    others = [i for i in passage.items if i.kind in (*GRID_LINES, "caption", "listing", "figure")]
    for start, end in sentence_spans(passage.text, passage.items) if passage.areas else ():
        is_prose = not any(item.start <= start < item.end for item in others)
        if is_prose and len(letters(passage.text[start:end])) >= SHORTEST:
            yield passage.text[start:end], passage.text[:start]


def measure(data: bytes, show: bool) -> Counter[str]:
    document, marker, counts = pypdfium2.PdfDocument(data), Marker(data), Counter[str]()
    on_page = cache(lambda number: letters_on(document[number - 1]))
    for passage in chunk(read_document("a.pdf", data), estimate_tokens, 126):
        pages = sorted({area[0] for area in passage.areas})
        text = "".join(letter for number in pages for letter, _, _ in on_page(number))
        for sentence, before in sentences_of(passage) if text else ():  # A scan has no text.
            wanted = letters(sentence)
            areas = marker.areas_of(sentence, before, passage.page or 1, passage.areas)
            marked = "".join(under([a for a in areas if a[0] == n], on_page(n)) for n in pages)
            marks = {
                "contiguous": is_contiguous(wanted, text, len(passage.areas) > 1),
                "covered": is_covered(wanted, marked),
            }
            counts.update(["sentences", *filter(marks.get, marks)])
            if show and not all(marks.values()):
                print(f"  page {passage.page}, {marks}: {sentence[:200]!r}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the misses")
    arguments = parser.parse_args()
    files = (file for folder in arguments.folders for file in list_files(folder).files)
    whole = Counter[str]()

    def report(name: str, counts: Counter[str]) -> None:
        shares = (
            f"{counts[k] / (counts['sentences'] or 1):.1%} {k}" for k in ("covered", "contiguous")
        )
        print(f"{name}: {counts['sentences']} sentences, {', '.join(shares)}", flush=True)

    for file in (each for each in files if each.suffix.lower() == ".pdf"):
        try:
            counts = measure(file.read_bytes(), arguments.show)
        except (UnreadableFileError, pypdfium2.PdfiumError) as error:
            print(f"{file.name}: {error}")
        else:
            report(file.name, counts)
            whole += counts
    report("All", whole)


if __name__ == "__main__":
    main()
