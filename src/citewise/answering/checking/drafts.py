"""Take a written answer apart into claims, and put what survives back in the same shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from markdown_it import MarkdownIt

from citewise.core.items import row_text
from citewise.documents.markup import LIST_ITEM, bare
from citewise.language.sentences import sentences

_NUMBERS = r"\d{1,3}(?:\s*[,，、]\s*\d{1,3})*"
MARKERS = re.compile(rf"(?:\s*[\[【]\^?{_NUMBERS}[\]】])+")
_CODE_OR_MARKERS = re.compile(rf"(`[^`\n]+`)|{MARKERS.pattern}")
_MARKERS_AFTER_STOP = re.compile(rf"([.。!！?？])({MARKERS.pattern})")
_CAPTION = re.compile(r"#+ .*|\*\*[^*]+\*\*[:：]?|.*[:：]\**")
_parser = MarkdownIt("commonmark").enable("table").disable(["code", "html_block"])


@dataclass
class Claim:
    text: str  # As the model wrote it, without its markers.
    cited: list[int]
    kind: Literal["sentence", "row", "code", "caption"] = "sentence"
    code: str = ""  # Of a listing, without its fences.
    names: Sequence[str] = ()  # Of a row's columns.
    cells: Sequence[str] = ()
    markers: list[int] | None = None  # Set once it is kept.

    @property
    def statement(self) -> str:
        if self.kind != "row":
            return " ".join(self.text.replace("**", "").split())
        pairs = zip(self.names, self.cells, strict=False)
        return ", ".join(f"{name} {cell}" for name, cell in pairs if cell)


@dataclass
class Line:
    """One line of the answer, or one listing."""

    prefix: str = ""
    claims: list[Claim] = field(default_factory=list)
    indent: str = ""  # Of a paragraph within a list's item.


def has_hole(rows: list[Line]) -> bool:
    """Whether a step, an item, a row, a command or the opening sentence was left out."""
    claims = [(row, claim) for row in rows for claim in row.claims]
    said = [claim for _, claim in claims if claim.kind != "caption"]
    parts = (claim for row, claim in claims if row.prefix or claim.kind in ("row", "code"))
    return any(claim.markers is None for claim in (*said[:1], *parts))


def markers_in(text: str) -> list[int]:
    found = (match[0] for match in _CODE_OR_MARKERS.finditer(text) if not match[1])
    return list(dict.fromkeys(int(n) for markers in found for n in re.findall(r"\d+", markers)))


def strip_markers(text: str) -> str:
    return _CODE_OR_MARKERS.sub(lambda match: match[1] or "", text).strip()


def take_apart(answer: str) -> list[Line]:
    written = answer.strip().split("\n")
    # Markdown would take a closing fence with a marker after it for more code.
    source = [MARKERS.sub("", x) if x.lstrip().startswith("```") else x for x in written]
    whole = _listings_and_rows(source, written)
    lines: list[Line] = []
    for number, line in enumerate(written):
        if number in whole:
            lines += whole[number]
        elif not line.strip():
            lines.append(Line())
        elif any(map(str.isalnum, strip_markers(line))):
            item = LIST_ITEM.match(line)  # Models also write markers that Markdown lacks, as 1、.
            prefix = item[0] if item else ""
            indent = "" if item else line[: len(line) - len(line.lstrip())]
            lines.append(Line(prefix, _claims(line.removeprefix(prefix).strip()), indent))
    return lines


def _listings_and_rows(source: list[str], written: list[str]) -> dict[int, list[Line]]:
    """By line number. A line that is part of an earlier one's claim has an empty list."""
    found: dict[int, list[Line]] = {}
    names: list[str] = []
    tokens = _parser.parse("\n".join(source))
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "fence" and end - start > token.content.count("\n") + 1:
            text, cited = "\n".join(source[start:end]), markers_in(written[end - 1].strip(" `"))
            found |= {number: [] for number in range(start, end)}
            found[start] = [Line(claims=[Claim(text, cited, "code", token.content)])]
        elif token.type == "tr_open":
            row = takewhile(lambda each: each.type != "tr_close", tokens[index:])
            cells = [bare(strip_markers(each.content)) for each in row if each.type == "inline"]
            line = written[start].strip()
            if tokens[index - 1].type == "thead_open":
                names, found[start], found[start + 1] = cells, [], []
            elif "|" in line:  # Markdown also takes a sentence right under a table for a row.
                claim = Claim(strip_markers(line), markers_in(line), "row", "", names, cells)
                found[start] = [Line(claims=[claim])]
    return found


def put_together(rows: list[Line]) -> str:
    """Kept claims with their new markers. A caption stays only above something that stayed."""
    lines: list[str] = []
    header, follows = "", False
    for row in reversed(rows):
        kept = [claim for claim in row.claims if claim.markers is not None]
        if header and not any(claim.kind == "row" for claim in row.claims):
            lines.append(header)
            header = ""
        if not row.claims:
            lines += [""] if lines[-1:] != [""] else []
        elif kept and (follows or any(claim.markers for claim in kept)):
            lines.append(row.indent + row.prefix + " ".join(map(_with_markers, kept)))
            if kept[0].kind == "row":
                header = f"{row_text(kept[0].names)}\n|{'---|' * len(kept[0].names)}"
        if row.claims:
            follows = bool(kept) or (follows and bool(row.prefix or row.claims[0].kind == "row"))
    return "\n".join(reversed([*lines, header])).strip("\n")


def _claims(line: str) -> list[Claim]:
    # With each marker before its full stop, it stays with its own sentence.
    return [
        Claim(strip_markers(s), markers_in(s), "caption" if _CAPTION.fullmatch(s) else "sentence")
        for s in sentences(_MARKERS_AFTER_STOP.sub(r"\2\1", line))
    ]


def _with_markers(claim: Claim) -> str:
    markers = "".join(f"[{n}]" for n in claim.markers or [])
    if claim.kind == "code":
        code = claim.text.rpartition("```")[0]
        indent = code.rpartition("\n")[2]
        return f"{code}```\n{indent}{markers}"
    if claim.kind == "row":
        return f"{claim.text.removesuffix('|').rstrip()} {markers} |"
    return f"{claim.text} {markers}".rstrip()
