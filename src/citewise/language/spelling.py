"""Mend typing slips and spell out short forms, with the words of the passages that were found."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import OSA

from citewise.core.rules import is_on
from citewise.language.english import is_english_word
from citewise.language.language import CHINESE_STOPWORDS, HAN_CHARACTER
from citewise.language.terms import (
    chinese_words,
    content_words,
    normalise,
    simplified,
    unmatched_words,
)

_LATIN = re.compile(r"[A-Za-z][A-Za-z_]{3,}(?![A-Za-z_'’])")
_SELDOM_ALIKE = 7  # Letters. Real words this long seldom differ by just one.
_LONG_WORD = 9
_LONGEST_CHINESE_WORD = 4


def respelled(question: str, found: str, count_tokens: Callable[[str], int]) -> str:
    """Only a word that `found` lacks is changed. A model reads a real word in fewer tokens."""
    typed, absent = _LATIN.findall(question), unmatched_words(question, found)
    # An identifier is right only letter for letter, though each of its parts may be there.
    absent += [word for word in typed if "_" in word and word.lower() not in found.lower()]
    for word in (word for word in typed if word in absent):
        known = Counter(map(str.lower, _LATIN.findall(found)))
        near = (other for other, _ in known.most_common() if _is_slip(word, other, count_tokens))
        if (meant := next(near, None)) and not is_english_word(word):
            question = question.replace(word, meant)
    if HAN_CHARACTER.search(question):
        for wrong, right in _chinese_mends(simplified(question), normalise(found), count_tokens):
            if is_on("chinese_respelling"):
                question = simplified(question).replace(wrong, right)
    return question


def _is_slip(word: str, other: str, count_tokens: Callable[[str], int]) -> bool:
    typed = word.lower()
    if typed[0] != other[0] or OSA.distance(typed, other, score_cutoff=2) > _slips_allowed(typed):
        return False
    if sorted(typed) == sorted(other):  # Two letters swapped.
        return count_tokens(other) <= count_tokens(typed)
    is_coined = word[1:] != word[1:].lower() and "_" not in word  # As "PostGIS" is.
    is_name = is_coined or (not word.islower() and len(word) < _LONG_WORD)
    return not is_name and count_tokens(other) < count_tokens(typed) + (len(word) >= _SELDOM_ALIKE)


def _slips_allowed(word: str) -> int:
    """Two only in a long word, as max_size and min_size are two apart."""
    return 2 if max(map(len, word.split("_"))) >= _LONG_WORD else 1


def _chinese_mends(
    question: str, found: str, count_tokens: Callable[[str], int]
) -> Iterator[tuple[str, str]]:
    """The long form of a short word (营业收入 for 营收), or a word that sounds the same."""
    words = [word for word in content_words(question) if HAN_CHARACTER.match(word)]
    pairs = [a + b for a, b in pairwise(words) if min(len(a), len(b)) == 1]
    typed = [w for w in (*pairs, *words) if len(w) > 1 and w in question and w not in found]
    typed = [word for word in typed if CHINESE_STOPWORDS.isdisjoint(word)]
    if not typed:
        return
    cut = chinese_words(found)
    phrases = [*cut, *(a + b for a, b in pairwise(cut) if len(a) == len(b) == 2)]
    known = [
        word
        for word, _ in Counter(phrases).most_common()
        if 1 < len(word) <= _LONGEST_CHINESE_WORD and all(map(HAN_CHARACTER.match, word))
    ]
    for word in typed:
        # A phrase that occurs once may be two words that only happen to meet.
        terms = (other for other in known if other in cut or found.count(other) > 1)
        long = [other for other in terms if word in words and _is_short_for(word, other)]
        alike = [other for other in known if _sounds_like(word, other)]
        likelier = [o for o in alike if count_tokens(o) < count_tokens(word) + (len(word) > 2)]
        if others := long + likelier:
            yield word, others[0]


def _sounds_like(word: str, other: str) -> bool:
    if len(word) != len(other):
        return False
    differing = [(a, b) for a, b in zip(word, other, strict=True) if a != b]
    return len(differing) == 1 and _sound(differing[0][0]) == _sound(differing[0][1])


def _is_short_for(word: str, other: str) -> bool:
    return len(word) == 2 and word[0] == other[0] and word[1] == other[2:3]


def _sound(character: str) -> str:
    """Without its tone, as people type it."""
    return normalise(_readings().get(str(ord(character)), character).partition(",")[0])


@cache
def _readings() -> dict[str, str]:
    # Importing pypinyin would also load its phrases, which take half a second and 50 MB.
    file = Path(str(distribution("pypinyin").locate_file("pypinyin/pinyin_dict.json")))
    readings: dict[str, str] = json.loads(file.read_text(encoding="utf-8"))
    return readings
