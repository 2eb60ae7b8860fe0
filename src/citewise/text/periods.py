"""The years, halves and quarters that a text names, in one spelling."""

import re


def _months(first: int, last: int) -> str:
    names = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
    to = r"\s*(?:[-–—~至]|to)\s*"
    return (
        rf"\b{names[first - 1]}[a-z.]*{to}{names[last - 1]}[a-z]*|(?<!\d){first}月?{to}{last} ?月"
    )


_ORDINALS = ("first", "second", "third", "fourth")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![\d%]|[.,]\d)")
_PARTS = {
    **{
        ("Q", n): rf"(?<![a-z])q{n}(?!\d)|{_ORDINALS[n - 1]}[- ]quarter"
        rf"|第?[{n}{'一二三四'[n - 1]}] ?季度?|{_months(3 * n - 2, 3 * n)}"
        for n in range(1, 5)
    },
    **{
        ("H", n): rf"(?<![a-z])h{n}(?![\da-z])|{_ORDINALS[n - 1]}[- ]half"
        rf"|{'上下'[n - 1]}半年|{_months(6 * n - 5, 6 * n)}"
        for n in (1, 2)
    },
}
_PATTERNS = {part: re.compile(pattern) for part, pattern in _PARTS.items()}


def periods_in(text: str) -> dict[str, set[int]]:
    """By kind: Y, H or Q. A kind that is not named is left out."""
    found = {"Y": set(map(int, _YEAR.findall(text)))}
    for kind, number in parts_of_year(text):
        found.setdefault(kind, set()).add(number)
    return {kind: values for kind, values in found.items() if values}


def parts_of_year(text: str) -> dict[tuple[str, int], str]:
    """Each half or quarter, with the words that name it."""
    matches = ((part, pattern.search(text.lower())) for part, pattern in _PATTERNS.items())
    return {part: match[0] for part, match in matches if match}
