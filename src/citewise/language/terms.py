"""Turn text into the terms that keyword search matches, and weigh them by BM25.

Stored keyword vectors are made of these terms, so changing them changes the index format.
"""

import re
import threading
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import opencc
import Stemmer

from citewise.language.language import CHINESE_STOPWORDS, ENGLISH_STOPWORDS, HAN, HAN_CHARACTER

_LETTERS = rf"[^\W_{HAN}]+"
_TOKEN = re.compile(rf"[{HAN}]+|{_LETTERS}(?:(?:[-_./]|::|(?<=\d),(?=\d{{3}})){_LETTERS})*[+#]*")
_PART = re.compile(r"\d+(?:\.\d+)*|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")
# A separator between digits is kept: 3-5 is not 35.
_SEPARATOR = re.compile(r"(?<!\d)[-_./:]+|[-_./:]+(?!\d)")
_INVISIBLE_OR_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_HOW_MUCH = re.compile(r"\bhow (?:long|often|far|old|deep|big|large|soon)\b", re.I)
_HAN_RUN = re.compile(f"[{HAN}]+")
_HYPHEN = re.compile("[\u2010\u2011]")

_LONGEST_REMEMBERED = 48

_stemmer = Stemmer.Stemmer("english", 0)  # Its own cache is slower than none.
_stemmer_lock = threading.Lock()

Weights = tuple[list[int], list[float]]  # The terms' hashes in order, and the weight of each.

_K1 = 1.2
_B = 0.75
# Passages are cut to similar sizes, so a constant serves, and no vector depends on the others.
_AVERAGE_TERMS = 70


def terms(text: str) -> list[str]:
    """Stems, identifiers whole and in parts, Chinese words, and pairs of Chinese characters."""
    found: list[str] = []
    for word in text.split():
        found += _remembered(word) if len(word) <= _LONGEST_REMEMBERED else _terms_in(word)
    return found


def content_words(text: str) -> list[str]:
    """The words of a text that are not grammar, unstemmed, in order and without repeats."""
    return list(_content_words(text))


@lru_cache(maxsize=512)
def _content_words(text: str) -> tuple[str, ...]:
    words: list[str] = []
    for token in _TOKEN.findall(_HOW_MUCH.sub("", unicodedata.normalize("NFKC", text))):
        if HAN_CHARACTER.match(token):
            words += [
                word for word in chinese_words(simplified(token)) if word not in CHINESE_STOPWORDS
            ]
        elif not _is_stopword(token):
            words.append(token)
    return tuple(dict.fromkeys(words))


def unmatched_words(question: str, text: str) -> list[str]:
    """The question's content words that the text lacks."""
    present = _term_set(text)
    return [word for word in content_words(question) if not _is_among(word, present)]


def normalise(text: str) -> str:
    """Fold full-width forms, ligatures, accents and traditional characters; case is kept."""
    if text.isascii():
        return text
    bare = _INVISIBLE_OR_ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return simplified(_HYPHEN.sub("-", unicodedata.normalize("NFC", bare)))


def simplified(text: str) -> str:
    return _HAN_RUN.sub(lambda run: _to_simplified().convert(run[0]), text)


@cache
def _to_simplified() -> Any:
    return opencc.OpenCC("t2s")


@lru_cache(maxsize=512)  # Each step of a turn looks at the same passages.
def _term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _is_among(word: str, present: frozenset[str]) -> bool:
    own = terms(word)
    return not own or own[0] in present or (len(own) > 1 and present.issuperset(own[1:]))


def _is_stopword(word: str) -> bool:
    # IT and WHO are names.
    return word.lower() in ENGLISH_STOPWORDS and not (len(word) > 1 and word.isupper())


def chinese_words(run: str) -> list[str]:
    import rjieba  # It loads its dictionary, which English alone never needs.

    return list(rjieba.cut(run))


def _chinese_terms(run: str) -> Iterator[str]:
    for word in chinese_words(run):
        if len(word) != 2 and word not in CHINESE_STOPWORDS:
            yield word
    # Pairs cover the two-character words, and names that the segmenter does not know.
    for start in range(len(run) - 1):
        if (pair := run[start : start + 2]) not in CHINESE_STOPWORDS:
            yield pair


def _terms_in(word: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_token_terms, _TOKEN.findall(normalise(word)))))


_remembered = lru_cache(maxsize=250_000)(_terms_in)


@lru_cache(maxsize=100_000)
def _token_terms(token: str) -> tuple[str, ...]:
    if HAN_CHARACTER.match(token):
        return tuple(_chinese_terms(token))
    token = token.replace(",", "")
    parts = _PART.findall(token)
    stems = [stem(part) for part in parts if not _is_stopword(part)]
    if parts == [token]:
        return tuple(stems)
    return (stem(_SEPARATOR.sub("", token)), *stems)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if len(word) > 2 and word.endswith("s") and word[:-1].isupper():
        word = word[:-1]  # The stemmer leaves the plural on "GPUs".
    with _stemmer_lock:
        return str(_stemmer.stemWord(word.casefold()))


def weights_of(texts: Sequence[str]) -> list[Weights]:
    return [_weigh(term_counts(text)) for text in texts]


def term_counts(text: str) -> Counter[int]:
    # Counted after hashing, so two terms that collide never give a repeated index.
    words = text.split()
    hashes = (_known_hashes(w) if len(w) <= _LONGEST_REMEMBERED else _hashes(w) for w in words)
    return Counter(chain.from_iterable(hashes))


def _hashes(word: str) -> tuple[int, ...]:
    return tuple(map(zlib.crc32, map(str.encode, _terms_in(word))))


_known_hashes = lru_cache(maxsize=250_000)(_hashes)


def _weigh(counts: Counter[int]) -> Weights:
    saturation = _K1 * (1 - _B + _B * counts.total() / _AVERAGE_TERMS)
    indices = sorted(counts)
    weights = {n: round(n * (_K1 + 1) / (n + saturation), 4) for n in set(counts.values())}
    return indices, [weights[counts[index]] for index in indices]
