"""Give each table the title and unit that stand next to it."""

import re
from dataclasses import replace

from citewise.documents.document import Block, Part, Table
from citewise.language.sentences import sentences
from citewise.language.sizes import display_width

_NUMBERED = re.compile(r"\W*(?:Table|Tab\.|Exhibit|续?表) ?[A-Z]?[\dIVX]+(?:[-.]\d+)*[.:：]?\s")
_SENTENCE_END = re.compile(r"[.。!！?？]\W*$")
_WIDEST_TITLE = 120
_WIDEST_NUMBERED = 300
_MOST_LINES = 3

TICK_BOX = re.compile("[□☐☑☒■√✓✔]")


def with_captions(parts: list[Part]) -> list[Part]:
    """Short lines move into the caption. A long caption stays, and lends its first sentence."""
    result: list[Part] = []
    for index, part in enumerate(parts):
        if isinstance(part, Table) and part.sheet is None:
            lines = _take_lines_above(result)
            if not any(map(_NUMBERED.match, lines)):
                lines[:0] = _lent_by(result[-1:]) or _lent_by(_below(parts, index))
            caption = " · ".join(filter(None, [*lines, part.caption]))
            result.append(replace(part, caption=" ".join(caption.split())))
        else:
            result.append(part)
    return result


def _take_lines_above(parts: list[Part]) -> list[str]:
    lines: list[str] = []
    while parts and len(lines) < _MOST_LINES and type(last := parts[-1]) is Block:
        short = (
            display_width(last.text) <= _WIDEST_TITLE / (len(lines) + 1) and "\n" not in last.text
        )
        numbered = _NUMBERED.match(last.text)
        introduced = bool(lines) and lines[0].endswith((":", "："))
        if not short or TICK_BOX.search(last.text):
            break
        if (_SENTENCE_END.search(last.text) or introduced) and not numbered:
            break
        lines.insert(0, last.text)
        parts.pop()
        if numbered:
            break
    return lines


def _below(parts: list[Part], index: int) -> list[Part]:
    """Unless it is the caption of a table that follows it."""
    follows = parts[index + 2 : index + 3]
    return [] if follows and isinstance(follows[0], Table) else parts[index + 1 : index + 2]


def _lent_by(neighbours: list[Part]) -> list[str]:
    for part in neighbours:
        if isinstance(part, Block) and (number := _NUMBERED.match(part.text)):
            opening = sentences(part.text[number.end() :])[:1]
            return [f"{number[0]}{''.join(opening)}"[:_WIDEST_NUMBERED]]
    return []
