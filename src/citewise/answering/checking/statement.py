"""What a sentence commits to: its words, numbers and names."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from citewise.language.language import HAN, HAN_CHARACTER
from citewise.language.names import names_in
from citewise.language.quantities import Quantity, quantities
from citewise.language.terms import content_words, terms

# Words that join a claim to its question or its source, and claim nothing.
_CONNECTIVES = frozenset(
    terms("according document source state say mention also however therefore yes both each per")
) | {"根据", "文档", "因此", "另外", "此外"}
_IDENTIFIER = re.compile(
    r"\b(?:[A-Za-z]+_\w+|[A-Za-z]+\d\w*(?:\.\d+)*|[A-Z]+-\d\w*|\d+(?:\.\d+){2,})", re.ASCII
)
_LATIN = re.compile(rf"[^\W\d_{HAN}][^\W{HAN}]*")


@dataclass(frozen=True)
class Statement:
    text: str
    words: tuple[str, ...]  # One term for each content word that is not a number.
    terms: frozenset[str]
    quantities: tuple[Quantity, ...]
    names: tuple[str, ...]
    identifiers: tuple[str, ...]


@lru_cache(maxsize=4096)
def statement_of(sentence: str) -> Statement:
    text = unicodedata.normalize("NFKC", sentence)
    numbers = quantities(text)
    prose = text
    for start, end in (number.span for number in numbers if not number.incidental):
        prose = prose[:start] + "," + " " * (end - start - 1) + prose[end:]
    return Statement(
        text=text,
        words=tuple(dict.fromkeys(_words(prose))),
        terms=frozenset([*terms(text), *_words(prose)]),
        quantities=tuple(numbers),
        names=tuple(word for name in names_in(prose) for word in _name_words(name)),
        identifiers=tuple(_IDENTIFIER.findall(text)),
    )


def term_of(word: str) -> str:
    return next(iter(terms(word)), word.casefold())


def _words(text: str) -> list[str]:
    parts = (part for word in content_words(text) for part in re.split(r"[-/]", word))
    return [term for part in parts if terms(part) and (term := term_of(part)) not in _CONNECTIVES]


def _name_words(name: str) -> list[str]:
    if HAN_CHARACTER.search(name):
        return [name]
    return [
        word for word in _LATIN.findall(name) if word[0].isupper() and len(word) > 1 and terms(word)
    ]
