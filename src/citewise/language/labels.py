"""Labels that documents give their parts, such as "Article 12", 第十二条 and "Table 3"."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from citewise.language.units import numeral_value

Kind = Literal["page", "chapter", "section", "article", "table", "figure"]

# For each kind: the words before an Arabic number, and the Chinese words after 第 and a number.
_WORDS: dict[Kind, tuple[str, str]] = {
    "page": (r"page|slide|p\.", "页|张幻灯片"),
    "chapter": ("chapter|part", "章|部分"),
    "section": (r"section|sec\.|§", "小?节"),
    "article": (r"article|art\.|clause|rule|条款", "条"),
    "table": (r"table|表", ""),
    "figure": (r"figure|fig\.?|图", ""),
}
_ARABIC = r"\d{1,4}(?:[.-]\d{1,3}){0,4}(?!\d)"
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX".split()  # noqa: SIM905
_NUMERAL = rf"{_ARABIC}|(?-i:[IVX]{{1,5}})\b"
_HAN_NUMERAL = rf"{_ARABIC}|[零〇一二三四五六七八九十百千两]{{1,8}}"
_LABELS = {
    kind: re.compile(
        rf"(?<![a-z])(?:{before})\s?(?P<n>{_NUMERAL})"
        + (rf"|第\s?(?P<han>{_HAN_NUMERAL})\s?(?:{after})" if after else ""),
        re.I,
    )
    for kind, (before, after) in _WORDS.items()
}
_BARE_NUMBER = re.compile(rf"(?P<n>{_NUMERAL})(?:\.?\s|[.、](?!\d)|(?=[^\x00-\x7f]))")
_MARKUP = " \t*_#>"
_QUESTION_OPENINGS = ("Q:", "Q.", "Question:", "问:", "问题:")
_LONGEST_LABEL = 40


class Label(NamedTuple):
    kind: Kind
    number: str  # In Arabic digits.


def labels_in(text: str) -> Iterator[tuple[Label, str]]:
    """Each label that a text mentions, with its words."""
    for kind, pattern in _LABELS.items():
        for match in pattern.finditer(text):
            yield Label(kind, _digits(match["n"] or match["han"])), match[0]


def opening_label(text: str) -> Label | None:
    """The label that a heading or paragraph begins with. A bare number counts as a section's."""
    opening = _opening(text)
    for kind, pattern in _LABELS.items():
        if match := pattern.match(opening):
            return Label(kind, _digits(match["n"] or match["han"]))
    bare = _BARE_NUMBER.match(opening)
    return Label("section", _digits(bare["n"])) if bare else None


def opens_an_entry(paragraph: str) -> bool:
    """Whether it starts a numbered article, or a question in a list of questions and answers."""
    return bool(article_of(paragraph)) or _opening(paragraph).startswith(_QUESTION_OPENINGS)


def article_of(paragraph: str) -> str:
    """The label of the article that it starts, such as 第五条."""
    opening = _opening(paragraph)
    article = _LABELS["article"].match(opening)
    # "Article 5 says that" and 第五条规定的 only mention one.
    follows = opening[article.end() :] if article else ""
    is_mentioned = follows[:1].isalpha() or follows.lstrip()[:1].islower()
    return article[0] if article and not is_mentioned else ""


def spellings(label: Label) -> str:
    """Keywords that find the label however the document writes it."""
    import cn2an  # Slow to import, and seldom needed.

    before, after = (words.split("|") for words in _WORDS[label.kind])
    found = [f"{before[0]} {label.number}", f"{before[-1]}{label.number}"]
    if label.number.isdecimal():
        number = int(label.number)
        found += _ROMAN[number - 1 : number]
        found += [f"第{cn2an.an2cn(number)}{after[0][-1]}"] if after[0] else []
    return " ".join(found)


def _opening(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:_LONGEST_LABEL]).lstrip(_MARKUP)


def _digits(numeral: str) -> str:
    if numeral in _ROMAN:
        return str(_ROMAN.index(numeral) + 1)
    if numeral.isascii() or numeral[0].isdecimal():
        return unicodedata.normalize("NFKC", numeral).replace("-", ".")
    return str(numeral_value(numeral) or numeral)
