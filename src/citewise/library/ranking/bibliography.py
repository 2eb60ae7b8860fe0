"""Bibliographies and contents pages: full of a question's words, and empty of its answer."""

import re

from citewise.library.storage.records import StoredPassage
from citewise.text.cues import cue

_HEADING = re.compile(
    r"[\d.\s]*(?:references|bibliography|works cited|(?:table of )?contents|参考文献|目 ?录)", re.I
)
_LEADER = re.compile(r"(?:\. ?){6,}|…{3,}|·{6,}")
_REFERENCE = re.compile(
    r"In Proc|Proceedings of|arXiv|\bpp\. ?\d|\bpages \d+[-–]|\[[JMCD]\]|\bdoi:"
)


def is_bibliography_or_contents(question: str, passage: StoredPassage) -> bool:
    headed = any(map(_HEADING.fullmatch, passage.headings[-1:]))
    marks = max(len(_LEADER.findall(passage.text)), len(_REFERENCE.findall(passage.text)))
    return (headed or marks >= 2) and not cue("bibliography").search(question)
