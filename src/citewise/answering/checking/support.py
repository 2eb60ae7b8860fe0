"""What code can be sure of about a claim: that it is copied whole, or that it invents something."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum

from citewise.answering.checking.statement import Statement, statement_of, term_of
from citewise.core.items import GRID_LINES, Content, Span
from citewise.language.dates import parts_of_year
from citewise.language.language import HAN_CHARACTER, language_of
from citewise.language.names import mentions
from citewise.language.quantities import Quantity, same_number, stated_scales
from citewise.language.units import CALENDAR_MONTH, UNITS
from citewise.search.excerpts import pieces, refers_back

_LARGEST_COUNT = 12
# Capitals mark no name in a heading, in bold or in a label, nor in the word that opens a clause.
_NOT_NAMES = re.compile(
    r"^#.*|(?:\*\*[^*]+\*\*|^(?:\S+ ){0,3}\S+[:：])[\s*:：-]*[A-Za-z]*|(?:^|[\"“(])[A-Za-z]+"
)


class Verdict(IntEnum):
    NO = 0
    DOUBTFUL = 1
    YES = 2


def copied_sentence(claim: str, source: Content) -> Span | None:
    """Where the source has all of it as a sentence that can stand alone."""
    wanted, before = _bare(claim), ""
    for start, end in pieces(source):
        piece = source.part(start, end)
        item = piece.opening("list item")
        leans = refers_back(piece.text) or before.endswith((":", "：", "?", "？"))
        is_same = _bare(piece.text.removeprefix(item.marker if item else "")) == wanted
        if is_same and not piece.opening(*GRID_LINES) and not (before and leans):
            return start, end
        before = before if item and before.endswith((":", "：")) else piece.text
    return None


def copied_row(names: Sequence[str], cells: Sequence[str], source: Content) -> str | None:
    """The source's row, if it has these cells under these column names."""
    header, end = None, 0
    for item in source.of_kind(*GRID_LINES):
        if header is None or source.text[end : item.start].strip(" ") != "\n":
            header = item
        if (header.cells, item.cells) == (tuple(names), tuple(cells)):
            return source.text_of(item)
        end = item.end
    return None


def copied_listing(code: str, source: Content) -> str | None:
    """The code of the source's listing, if that is all of this but for white space."""
    for listing in source.of_kind("listing"):
        if listing.start >= 0 and listing.end <= len(source.text):
            own = source.text_of(listing).partition("\n")[2].rpartition("\n")[0].strip()
            if own and own.split() == code.split():
                return own
    return None


def absent_figures(claim: Statement, known: Sequence[str]) -> list[Quantity]:
    """Those in none of the texts. A month or a small number in words may well be inferred."""
    texts = [statement_of(text) for text in known]
    scales = [scale for text in texts for scale in stated_scales(text.text)]
    figures = [figure for text in texts for figure in text.quantities]
    return [
        claimed
        for claimed in claim.quantities
        if not _may_be_inferred(claimed)
        and not any(same_number(claimed, figure, scales) for figure in figures)
        and not any(mentions(text.text, claimed.text) for text in texts)
    ]


def absent_names(claim: str, known: Sequence[str]) -> Iterator[str]:
    """Identifiers and names in none of the texts. A name may be a translation, so is not always."""
    languages = {language_of(text) for text in known if any(map(str.isalpha, text))}
    plain = claim.replace("**", "")
    names = statement_of(_NOT_NAMES.sub(" - ", claim)).names
    if language_of(plain) == "zh":  # Its segmenter takes many plain words for names.
        names = tuple(
            n for n in names if n.isascii() or (languages == {"zh"} and _is_new(n, known))
        )
    elif "zh" in languages:
        names = ()
    for name in (*statement_of(plain).identifiers, *names):
        may_abbreviate = name.isalpha() and (name.isupper() or name[1:4] != name[1:4].lower())
        is_placeholder = name.istitle() and mentions(" ".join(claim.split("`")[1::2]), name)
        is_known = any(
            mentions(text, name) or term_of(name) in statement_of(text).terms for text in known
        )
        may_abbreviate = may_abbreviate or (not is_known and _may_stand_for_words(name, known))
        if not (is_known or may_abbreviate or (is_placeholder and name.isalpha())):
            yield name


def _may_stand_for_words(name: str, known: Sequence[str]) -> bool:
    """As Q3 may for a third quarter, m2 for square metres and GPLv3 for "GPL, version 3"."""
    letters = name.rstrip("0123456789.").rstrip("-")
    number = name.removeprefix(letters).lstrip("-")
    if not number or not letters.isalpha():
        return False
    if parts_of_year(name) or letters in ("FY", "CY") or (letters in UNITS and number in "23"):
        return True
    short = re.split("(?<=[A-Z])(?=[a-z])", letters)[-1].lower()
    words = (word for text in known if mentions(text, number) for word in text.lower().split())
    has_siblings = any(re.search(rf"\b{letters}-?\d", text) for text in known)
    return not has_siblings and any(word.startswith(short) for word in words)


def _is_new(name: str, known: Sequence[str]) -> bool:
    """Not a short form or another arrangement of characters that the texts have."""
    return not any(character in text for character in name for text in known)


def _may_be_inferred(figure: Quantity) -> bool:
    in_words = not any(map(str.isdigit, figure.text))
    is_small = figure.value <= _LARGEST_COUNT and figure.unit in (None, CALENDAR_MONTH)
    return figure.incidental or (is_small and in_words)


def _bare(sentence: str) -> str:
    """Without emphasis, wrapping or the full stop. Signs and symbols stay."""
    text = sentence.replace("**", "").replace("`", "")
    joint = "" if HAN_CHARACTER.search(text) else " "
    return joint.join(unicodedata.normalize("NFC", text).split()).rstrip(".。")
