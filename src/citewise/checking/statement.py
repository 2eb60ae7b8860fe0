"""What a sentence commits to: its words, numbers, names and negations."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import rjieba

from citewise.checking.quantities import Quantity, quantities
from citewise.text.language import HAN, HAN_CHARACTER
from citewise.text.names import names_in
from citewise.text.terms import content_words, terms

_ENGLISH_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no|never|cannot|neither|nor|none|without|unable)\b|\w+ ?n['’]t\b",
    re.I,
)
_CHINESE_NEGATION = re.compile(
    r"(?:[不没未无]|并[不没未非]|[尚从]未|禁止|严禁|没有|无[需法须权]|未[能经曾]"
    r"|不[能得会要是可用必应再需予含宜支]\w?)"
)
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
    words: tuple[str, ...]  # One term for each content word that is not a number or a negation.
    terms: frozenset[str]
    quantities: tuple[Quantity, ...]
    names: tuple[str, ...]
    identifiers: tuple[str, ...]
    negated: tuple[tuple[str, ...], ...]  # The first words after each negation.


@lru_cache(maxsize=4096)
def read(sentence: str) -> Statement:
    text = unicodedata.normalize("NFKC", sentence)
    numbers = quantities(text)
    prose = text
    for start, end in (number.span for number in numbers if not number.incidental):
        prose = prose[:start] + "," + " " * (end - start - 1) + prose[end:]
    pieces = _split_at_negations(prose)
    return Statement(
        text=text,
        words=tuple(dict.fromkeys(_words(" ".join(pieces)))),
        terms=frozenset([*terms(text), *_words(" ".join(pieces))]),
        quantities=tuple(numbers),
        names=tuple(word for name in names_in(prose) for word in _name_words(name)),
        identifiers=tuple(_IDENTIFIER.findall(text)),
        negated=tuple(tuple(_words(re.split(r"[,;.。]", piece)[0])[:3]) for piece in pieces[1:]),
    )


def key(word: str) -> str:
    return next(iter(terms(word)), word.casefold())


def _words(text: str) -> list[str]:
    parts = (part for word in content_words(text) for part in re.split(r"[-/]", word))
    return [term for part in parts if terms(part) and (term := key(part)) not in _CONNECTIVES]


def _name_words(name: str) -> list[str]:
    if HAN_CHARACTER.search(name):
        return [name]
    return [
        word for word in _LATIN.findall(name) if word[0].isupper() and len(word) > 1 and terms(word)
    ]


def _split_at_negations(text: str) -> list[str]:
    if HAN_CHARACTER.search(text):
        # By whole words, as 不同 and 未来 deny nothing.
        text = "".join("\0" if _CHINESE_NEGATION.fullmatch(w) else w for w in rjieba.cut(text))
    return _ENGLISH_NEGATION.sub("\0", text).split("\0")
