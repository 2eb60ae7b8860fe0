"""Passages that have a question's words without its answer: a report for another period, the manual
of a sister model, a bibliography or a contents page.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from citewise.core.passage import StoredPassage
from citewise.language.dates import periods_in
from citewise.language.question import Question
from citewise.language.terms import normalise

# Letters and then digits, as in a model number: the family, and which of the family.
_CODE = re.compile(r"(?<![A-Za-z\d])([A-Za-z]{1,8})[-_ ]?(\d{1,8}[A-Za-z]?)(?![A-Za-z\d])")
_NUMBER = re.compile(r"\d+")

_HEADING = re.compile(
    r"[\d.\s]*(?:references|bibliography|works cited|(?:table of )?contents|参考文献|目 ?录)", re.I
)
_LEADER = re.compile(r"(?:\. ?){6,}|…{3,}|·{6,}")
_REFERENCE = re.compile(
    r"In Proc|Proceedings of|arXiv|\bpp\. ?\d|\bpages \d+[-–]|\[[JMCD]\]|\bdoi:"
)


class Editions:
    def __init__(self, question: Question, pool: Sequence[StoredPassage]) -> None:
        self._periods = question.periods
        self._codes = _codes(question.text, loosely=False)
        self._newest: dict[str, list[int]] = {}
        if question.wants_the_latest:
            for series, numbers in sorted(map(_edition, pool)):
                self._newest[series] = numbers

    def is_superseded(self, passage: StoredPassage) -> bool:
        """The question asks for the latest, and a document of the same name has a higher number."""
        series, numbers = _edition(passage)
        return numbers < self._newest.get(series, [])

    def is_about_another(self, passage: StoredPassage) -> bool:
        # The nearest label that names a period decides: last year's table in this year's report.
        labels = passage.content.top, passage.heading, f"{passage.title} {passage.source}"
        for kind, wanted in self._periods.items():
            label = next((label for label in labels if kind in periods_in(label)), None)
            if label and not wanted & periods_in(f"{label}\n{passage.text}")[kind]:
                return True
        own = _codes(passage.searchable_text, loosely=True) if self._codes else {}
        return any(
            family in own and not numbers & own[family] for family, numbers in self._codes.items()
        )


def _edition(passage: StoredPassage) -> tuple[str, list[int]]:
    name = passage.title if _NUMBER.search(passage.title) else f"{passage.title} {passage.source}"
    return _NUMBER.sub("", name).casefold(), [int(n[:9]) for n in _NUMBER.findall(name)]


def _codes(text: str, loosely: bool) -> dict[str, set[str]]:
    """With a space in it, only capitals make a code: "in 200" is none."""
    codes: dict[str, set[str]] = defaultdict(set)
    for match in _CODE.finditer(normalise(text)):
        if " " not in match[0] or (loosely and match[1].isupper()):
            codes[match[1].lower()].add(match[2].lower())
    return {family: numbers for family, numbers in codes.items() if family not in ("q", "h")}


def is_bibliography_or_contents(passage: StoredPassage) -> bool:
    headed = any(map(_HEADING.fullmatch, passage.headings[-1:]))
    marks = max(len(_LEADER.findall(passage.text)), len(_REFERENCE.findall(passage.text)))
    return headed or marks >= 2
