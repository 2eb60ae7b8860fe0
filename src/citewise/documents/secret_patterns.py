"""Find private keys and access tokens in a text, and tell them from a manual's placeholders."""

import re
from collections.abc import Iterator
from itertools import pairwise

from langsmith.anonymizer import DEFAULT_SECRET_RULES, SECRET_PLACEHOLDER

from citewise.core.items import Span
from citewise.language.english import is_english_word

# LangSmith's rules for whole tokens. Its others go by a name such as "password", and would blank
# the examples in a manual. Its rule for private keys needs the last line and all the dashes.
_TOKENS = [
    *(
        re.compile(rule["pattern"].pattern, re.ASCII)  # Chinese has no spaces around a token.
        for rule in DEFAULT_SECRET_RULES
        if rule["replace"] == SECRET_PLACEHOLDER and "PRIVATE KEY" not in str(rule["pattern"])
    ),
    re.compile(r"hf_[A-Za-z0-9]{34,}"),  # Hugging Face
    re.compile(r"tvly-(?:[a-z]+-)?[A-Za-z0-9]{32,}"),  # Tavily
    re.compile(r"sk-or-v1-[0-9a-f]{64}"),  # OpenRouter
    re.compile(r"LTAI[A-Za-z0-9]{12,20}"),  # Alibaba Cloud
    re.compile(r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    re.compile(r"AccountKey ?= ?(?P<secret>[A-Za-z0-9+/]{86}==)"),  # Azure
    re.compile(r"(?i)secret[_ ]?access[_ ]?key\W{1,8}(?P<secret>[A-Z0-9+/]{40})"),  # AWS
]
# As in sk-xxxxxxxx, and AWS's own examples.
_STAND_IN = re.compile(r"example|[-_]your[-_]|abcdefg|12345678|(.)\1{7}", re.I)
_TOKEN_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SHORTEST_WORD, _LONGEST_WORD = 4, 15
_LONGEST_COUNTING = 4  # Digits, as in a year or a version.
_MOST_UNEXPLAINED = 7  # Characters: a token's prefix, and an abbreviation or two.

_KEY_BEGINS = re.compile(r"BEGIN\s[A-Z0-9 ]{0,20}PRIVATE\sKEY|Private-Lines: \d+")
_KEY_ENDS = re.compile(r"END\s[A-Z0-9 ]{0,20}PRIVATE\sKEY|Private-MAC:|BEGIN\s[A-Z]")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{30,}=*")
_SHORT_KEY_LINE = re.compile(r"(?:\s|\\[rn])+[A-Za-z0-9+/]+=*(?=$|\\[rn])", re.M)
# Room between a key's lines for its headers, a log's prefix or a page's footer.
_LONGEST_GAP = 300
# Random base64 changes between capitals, small letters and digits at 6 in 10 characters.
_FEWEST_CHANGES = 0.35


def secret_spans(text: str) -> list[Span]:
    return sorted([*_private_keys(text), *_tokens(text)])


def _tokens(text: str) -> Iterator[Span]:
    for pattern in _TOKENS:
        for found in pattern.finditer(text):
            start, end = found.span(found.lastgroup or 0)
            before = text[start - 1 : start]
            is_inside_a_word = before.isascii() and before.isalnum()  # As sk- is in task-.
            is_escape = text[start - 2 : start] in (r"\n", r"\t")
            if (is_escape or not is_inside_a_word) and not _is_placeholder(text[start:end]):
                yield start, end


def _is_placeholder(token: str) -> bool:
    """A real token has a long random part. This has none, once words and filler are set aside."""
    if token.startswith("eyJ"):  # Encoded JSON has runs of one letter by itself.
        return False
    parts = _TOKEN_PART.findall(token.rpartition("/services/")[2])
    is_spelt = len(parts) <= len(token) // 3 and sum(map(_unexplained, parts)) <= _MOST_UNEXPLAINED
    return is_spelt or _is_filled_in(token)


def _is_filled_in(token: str) -> bool:
    found = _STAND_IN.search(token)
    # Some formats encode padding, and so have a run of A or 0 beside their random part.
    is_padding = found and found[1] in ("A", "0") and _is_random(token[found.end() :][-30:])
    return bool(found) and not is_padding


def _unexplained(part: str) -> int:
    """The fewest of its characters that are left over when it is read as words run together."""
    if part.isdecimal():
        return 0 if len(part) <= _LONGEST_COUNTING else len(part)
    if len(part) > 2 and is_english_word(part):
        return 0
    left = [0]
    for end in range(1, len(part) + 1):
        starts = range(max(0, end - _LONGEST_WORD), end - _SHORTEST_WORD + 1)
        words = (left[start] for start in starts if is_english_word(part[start:end]))
        left.append(min([left[-1] + 1, *words]))
    return left[-1]


def _private_keys(text: str) -> Iterator[Span]:
    """The body of each key. A page that only mentions keys has no random line after the words."""
    done = 0
    for opening in _KEY_BEGINS.finditer(text):
        if opening.start() < done:
            continue
        lines, closing = _long_lines_after(text, opening.end())
        random = [line for line in lines if _is_random(text[slice(*line)])]
        if not random:
            continue
        # Some of a key's lines are mostly padding, but they are as long as its others.
        width = max(end - start for start, end in random)
        body = sorted({*random, *(line for line in lines if line[1] - line[0] == width)})
        for (start, end), (following, _) in pairwise([*body, (closing or 0, 0)]):
            short_line = _SHORT_KEY_LINE.match(text, end)
            is_joined = following and (following == closing or not text[end:following].strip())
            done = following if is_joined else short_line.end() if short_line else end
            yield start, done


def _long_lines_after(text: str, at: int) -> tuple[list[Span], int | None]:
    """The runs of base64 that follow each other closely, and where the key's last line begins."""
    lines: list[Span] = []
    while True:
        line = _KEY_LINE.search(text, at, at + _LONGEST_GAP)
        closing = _KEY_ENDS.search(text, at, line.start() if line else at + _LONGEST_GAP)
        if closing or not line:
            return lines, closing.start() if closing and closing[0][0] != "B" else None
        lines.append((_KEY_LINE.match(text, line.start()) or line).span())
        at = lines[-1][1]


def _is_random(run: str) -> bool:
    """As base64 is. A path or a name is made of words, and a hash has one case of letters."""
    kinds = [(each.isupper(), each.islower()) for each in run if each.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    has_both_cases = {(True, False), (False, True)} <= set(kinds)
    return has_both_cases and changes >= _FEWEST_CHANGES * len(run)
