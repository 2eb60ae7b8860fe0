"""Find the names in a text: the things that another document might be about."""

import re

import rjieba

from citewise.text import stopwords
from citewise.text.language import HAN, HAN_CHARACTER
from citewise.text.terms import normalise

_CAPITALISED = rf"[A-ZÀ-Þ][^\W{HAN}]*(?:[-&][^\W{HAN}]+)*"
_LATIN_NAME = re.compile(
    rf"(?<![^\W{HAN}]){_CAPITALISED}(?:(?: (?:of|de|van|von|of the))? {_CAPITALISED})*"
)
_MARKED_NAME = re.compile(r"[《「“]([^《》「」“”，。\n]{2,20})[》」”]")
_CHINESE_NAME_TAGS = ("nr", "ns", "nt", "nz")


def names_in(sentence: str) -> list[str]:
    found = [*_MARKED_NAME.findall(sentence), *_latin_names(sentence)]
    if HAN_CHARACTER.search(sentence):
        found += _chinese_names(sentence)
    return [name for name in dict.fromkeys(found) if len(name) > 1]


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as whole words, in any case or width."""
    letter = rf"[^\W{HAN}]"
    wanted = r"\s+".join(map(re.escape, normalise(name).split()))
    before = "" if HAN_CHARACTER.match(name) else f"(?<!{letter})"
    after = "" if HAN_CHARACTER.match(name[-1:]) else f"(?!{letter})"
    return bool(wanted) and re.search(before + wanted + after, normalise(text), re.I) is not None


def _latin_names(sentence: str) -> list[str]:
    names = []
    for match in _LATIN_NAME.finditer(" ".join(sentence.split())):
        words = match[0].split()
        # Any word is capitalised at the start of a sentence.
        if match.start() == 0 and len(words) == 1 and words[0][1:].islower():
            continue
        while words and words[0].lower() in stopwords.ENGLISH and not words[0].isupper():
            del words[0]
        names.append(" ".join(words))
    return names


def _chinese_names(sentence: str) -> list[str]:
    return [word for word, tag in rjieba.tag(sentence) if tag.startswith(_CHINESE_NAME_TAGS)]
