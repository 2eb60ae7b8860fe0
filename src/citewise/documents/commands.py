"""Commands that stand as paragraphs become listings, so that nothing reflows or escapes them."""

import re
from dataclasses import replace

from citewise.core.items import fenced
from citewise.documents.document import Block, Part
from citewise.language.language import ENGLISH_STOPWORDS

_OPENING = re.compile(r"\s*(?:[$>] |\.{0,2}/|[a-z][\w.-]*[\s(\[=])")
# An option, a pipe, a redirection, a path, an index, or a variable.
_SYNTAX = re.compile(
    r"\s(?:--?[A-Za-z]|\|\s|&&|>{1,2} ?[\w/]|[.~]?/\w)|\w\[\d+\]|\$[A-Za-z{(]|\\$|\w=\S"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_MOST_STOPWORDS = 0.2


def with_listings(parts: list[Part]) -> list[Part]:
    return [
        replace(part, text=fenced(part.text.strip("\n")))
        if type(part) is Block and _is_command(part.text)
        else part
        for part in parts
    ]


def _is_command(text: str) -> bool:
    first = text.strip("\n").partition("\n")[0]
    if not (_OPENING.match(first) and _SYNTAX.search(first)) or "```" in text:
        return False
    bare = _QUOTED.sub("", text)
    words = bare.split()
    is_prose = sum(word in ENGLISH_STOPWORDS for word in words) > _MOST_STOPWORDS * len(words)
    return bare.isascii() and not is_prose and not (bare.endswith(".") and bare[-2].isalpha())
