"""The years, halves and quarters that a text names, in one spelling."""

import re

_ORDINALS = {
    **{word: n for n, word in enumerate(("first", "second", "third", "fourth"), start=1)},
    **{word: n for n, word in enumerate("一二三四", start=1)},
    **{"上": 1, "下": 2},
}
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![\d%]|[.,]\d)")
_PARTS = {
    "Q": re.compile(
        r"(?<![a-z])q([1-4])(?!\d)|(first|second|third|fourth)[- ]quarter|([一二三四1-4]) ?季"
    ),
    "H": re.compile(r"(?<![a-z])h([12])(?![\da-z])|(first|second)[- ]half|([上下])半年"),
}


def periods_in(text: str) -> dict[str, set[int]]:
    """By kind: Y, H or Q. A kind that is not named is left out."""
    found = {"Y": set(map(int, _YEAR.findall(text)))}
    for kind, pattern in _PARTS.items():
        words = ("".join(groups) for groups in pattern.findall(text.lower()))
        found[kind] = {_ORDINALS.get(word) or int(word) for word in words}
    return {kind: values for kind, values in found.items() if values}
