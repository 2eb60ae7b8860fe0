"""What code can be sure of about a claim: that it is copied whole, or that it invents something."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum

from citewise.checking.quantities import Quantity, same_number, stated_scales
from citewise.checking.statement import Statement, key, read
from citewise.checking.units import CALENDAR_MONTH
from citewise.text.language import HAN_CHARACTER, language_of
from citewise.text.names import mentions
from citewise.text.sentences import LIST_ITEM, Span
from citewise.text.tables import cells, is_table_row
from citewise.text.units import pieces, refers_back

_LARGEST_COUNT = 12
# Capitals mark no name in a heading, in bold or in a label, nor in the word that opens a clause.
_NOT_NAMES = re.compile(
    r"^#.*|(?:\*\*[^*]+\*\*|^(?:\S+ ){0,3}\S+[:：])[\s*:：-]*[A-Za-z]*|(?:^|[\"“(])[A-Za-z]+"
)


class Verdict(IntEnum):
    NO = 0
    DOUBTFUL = 1
    YES = 2


def copied_sentence(claim: str, source: str) -> Span | None:
    """Where the source has all of it as a sentence that can stand alone."""
    wanted, before = _bare(claim), ""
    for start, end in pieces(source):
        piece = source[start:end]
        leans = refers_back(piece) or before.endswith((":", "：", "?", "？"))
        if _bare(piece) == wanted and not is_table_row(piece) and not (before and leans):
            return start, end
        before = before if LIST_ITEM.match(piece) and before.endswith((":", "：")) else piece
    return None


def copied_row(header: str, row: str, source: str) -> str | None:
    """The source's row, if it has these cells under these column names."""
    names: list[str] | None = None
    for line in source.split("\n"):
        names = (names or cells(line)) if is_table_row(line) else None
        if names == cells(header) and cells(line) == cells(row):
            return line
    return None


def absent_figures(claim: Statement, known: Sequence[str]) -> list[Quantity]:
    """Those in none of the texts. A month or a small number in words may well be inferred."""
    texts = [read(text) for text in known]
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
    names = read(_NOT_NAMES.sub(" - ", claim)).names
    if language_of(plain) == "zh":  # Its segmenter takes many plain words for names.
        names = tuple(
            n for n in names if n.isascii() or (languages == {"zh"} and _is_new(n, known))
        )
    elif "zh" in languages:
        names = ()
    for name in (*read(plain).identifiers, *names):
        may_abbreviate = name.isalpha() and (name.isupper() or name[1:4] != name[1:4].lower())
        is_placeholder = name.istitle() and mentions(" ".join(claim.split("`")[1::2]), name)
        is_known = any(mentions(text, name) or key(name) in read(text).terms for text in known)
        if not (is_known or may_abbreviate or (is_placeholder and name.isalpha())):
            yield name


def _is_new(name: str, known: Sequence[str]) -> bool:
    """Not a short form or another arrangement of characters that the texts have."""
    return not any(character in text for character in name for text in known)


def _may_be_inferred(figure: Quantity) -> bool:
    in_words = not any(map(str.isdigit, figure.text))
    is_small = figure.value <= _LARGEST_COUNT and figure.unit in (None, CALENDAR_MONTH)
    return figure.incidental or (is_small and in_words)


def _bare(sentence: str) -> str:
    """Without a list's marker, emphasis, wrapping or the full stop. Signs and symbols stay."""
    item = LIST_ITEM.match(sentence)
    text = sentence[item.end() if item else 0 :].replace("**", "").replace("`", "")
    joint = "" if HAN_CHARACTER.search(text) else " "
    return joint.join(unicodedata.normalize("NFC", text).split()).rstrip(".。")
