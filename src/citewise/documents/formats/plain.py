"""Plain text and reStructuredText: paragraphs, and underlined or numbered headings."""

import re
import textwrap
from itertools import pairwise

from citewise.core.items import fenced
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Heading, Part
from citewise.documents.markup import LIST_ITEM
from citewise.language.language import ENGLISH_STOPWORDS

_BLANK_LINE = re.compile(r"\n(?:[^\S\n]*\n)+")
_RULE = r"[-=~^*#+\"'`]"
_UNDERLINED = re.compile(
    rf"(?P<over>{_RULE}{{3,}}[ \t]*\n)?(?P<text>(?:\d[^\n]{{40,90}}\n)??[^\n]{{1,100}})\n"
    rf"(?P<mark>{_RULE})(?P=mark){{2,}}[ \t]*(?:\n|$)"
)
_BOX = re.compile(
    r"^[ \t]*([*#])\1{19,}[ \t]*\n((?:[ \t]*\1 .* \1[ \t]*\n)+)[ \t]*\1{20,}[ \t]*$", re.M
)
_LINK_TARGET = re.compile(r"\.\. _[^\n]+:")
_NUMBERED = re.compile(
    r"((?:\d{1,2}|[A-Z](?=\.))(?:\.\d{1,2}){0,4})\.? +\w[^\n]{0,70}(?<![.:;,。：；，])"
)
_FEWEST_SUBSECTIONS = 2


def read(data: bytes) -> Document:
    parts: list[Part] = []
    styles: dict[tuple[bool, str], int] = {}  # Levels go by order of first use.
    whole = _BOX.sub(_unboxed, decode(data))
    for paragraph in _BLANK_LINE.split(whole):
        text = paragraph.strip()
        if _is_listing(paragraph, parts):
            parts.append(Block(fenced(textwrap.dedent(paragraph).strip("\n"))))
            continue
        heading = _UNDERLINED.match(text)
        if heading and any(map(str.isalnum, heading["text"])):
            level = styles.setdefault((bool(heading["over"]), heading["mark"]), len(styles) + 1)
            parts.append(Heading(" ".join(heading["text"].split()), level))
            text = text[heading.end() :]
        if text and not _LINK_TARGET.fullmatch(text):
            parts.append(Block(text))
    return Document(parts if styles else _with_numbered_headings(parts), text=whole)


def _unboxed(box: re.Match[str]) -> str:
    """The words in a frame of stars, each on the line that it had."""
    lines = (line.strip()[1:-1].rstrip() for line in box[2].splitlines())
    return "\n" + textwrap.dedent("\n".join(lines)) + "\n"


def _is_listing(paragraph: str, before: list[Part]) -> bool:
    """Indented lines under a lead-in that ends in a colon, unless they are a list or sentences."""
    lines = [line for line in paragraph.split("\n") if line.strip()]
    if not lines or not all(line.startswith(("  ", "\t")) for line in lines):
        return False
    lead_in = before[-1].text if before and isinstance(before[-1], Block) else ""
    if lead_in.endswith("::") or lead_in.startswith((".. code", ".. sourcecode")):
        return not lead_in.startswith("..") or "code" in lead_in.partition("::")[0]
    is_prose = LIST_ITEM.match(lines[0]) or lines[-1].rstrip().endswith((".", "。", ":", "："))
    words = paragraph.lower().split()
    has_grammar = sum(word in ENGLISH_STOPWORDS for word in words) > max(3, len(words) / 3)
    return lead_in.endswith((":", "：", "```")) and not (is_prose or has_grammar)


def _with_numbered_headings(parts: list[Part]) -> list[Part]:
    """Lines such as "2.1 Leave" with text under them. With only "1." and "2.", they are steps."""
    found = (_NUMBERED.fullmatch(part.text) if isinstance(part, Block) else None for part in parts)
    depths = [match[1].count(".") + 1 if match else 0 for match in found]
    levels = [0 if 0 < below <= depth else depth for depth, below in pairwise([*depths, 1])]
    if sum(level > 1 for level in levels) < _FEWEST_SUBSECTIONS:
        return parts
    return [
        Heading(part.text, level + 1) if level and isinstance(part, Block) else part
        for part, level in zip(parts, levels, strict=True)
    ]
