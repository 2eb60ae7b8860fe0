"""Find the names in a text: the things that another document might be about."""

import re
from functools import lru_cache

from citewise.language.language import ENGLISH_STOPWORDS, HAN, HAN_CHARACTER
from citewise.language.terms import normalise

_CAPITALISED = rf"[A-ZÀ-Þ][^\W{HAN}]*(?:[-&][^\W{HAN}]+)*"
_LATIN_NAME = re.compile(
    rf"(?<![^\W{HAN}]){_CAPITALISED}(?:(?: (?:of|de|van|von|of the))? {_CAPITALISED})*"
)
_LETTER = re.compile(rf"[^\W{HAN}]")
_MARKED_NAME = re.compile(r"[《「“]([^《》「」“”，。\n]{2,20})[》」”]")
_CHINESE_NAME_TAGS = ("nr", "ns", "nt", "nz")


def names_in(sentence: str) -> list[str]:
    found = [*_MARKED_NAME.findall(sentence), *_latin_names(sentence)]
    if HAN_CHARACTER.search(sentence):
        found += _chinese_names(sentence)
    return [name for name in dict.fromkeys(found) if len(name) > 1]


def is_chinese_noun(text: str) -> bool:
    return all(tag.startswith("n") for _, tag in _tagged(text))


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as whole words, in any case or width."""
    wanted, folded = _folded(name), _folded(text)
    start = folded.find(wanted) if wanted else -1
    while start >= 0:
        end = start + len(wanted)
        if not (
            _runs_on(folded[max(0, start - 1) : start], wanted[0])
            or _runs_on(folded[end : end + 1], wanted[-1])
        ):
            return True
        start = folded.find(wanted, start + 1)
    return False


@lru_cache(maxsize=512)
def _folded(text: str) -> str:
    return " ".join(normalise(text).lower().split())


def _runs_on(neighbour: str, edge: str) -> bool:
    return not HAN_CHARACTER.match(edge) and _LETTER.match(neighbour) is not None


def _latin_names(sentence: str) -> list[str]:
    names = []
    for match in _LATIN_NAME.finditer(" ".join(sentence.split())):
        words = match[0].split()
        # Any word is capitalised at the start of a sentence.
        if match.start() == 0 and len(words) == 1 and words[0][1:].islower():
            continue
        while words and words[0].lower() in ENGLISH_STOPWORDS and not words[0].isupper():
            del words[0]
        names.append(" ".join(words))
    return names


def _chinese_names(sentence: str) -> list[str]:
    tagged = _tagged(sentence) if HAN_CHARACTER.search(sentence) else []
    return [word for word, tag in tagged if tag.startswith(_CHINESE_NAME_TAGS)]


def _tagged(text: str) -> list[tuple[str, str]]:
    import rjieba  # It loads its dictionary, which English alone never needs.

    return list(rjieba.tag(text))
