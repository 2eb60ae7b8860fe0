"""Take a written answer apart into claims, and put what survives back in the same shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from citewise.text.sentences import LIST_ITEM, sentences
from citewise.text.tables import cells, is_header_rule, is_table_row

_NUMBERS = r"\d{1,3}(?:\s*[,，、]\s*\d{1,3})*"
MARKERS = re.compile(rf"(?:\s*[\[【]\^?{_NUMBERS}[\]】])+")
_CODE_OR_MARKERS = re.compile(rf"(`[^`\n]+`)|{MARKERS.pattern}")
_MARKERS_AFTER_STOP = re.compile(rf"([.。!！?？])({MARKERS.pattern})")
_FENCE = re.compile(r"(^[ \t]*```.*?\n[ \t]*```[^\n]*)", re.S | re.M)
_CAPTION = re.compile(r"#+ .*|\*\*[^*]+\*\*[:：]?|.*[:：]\**")


@dataclass
class Claim:
    written: str  # As the model wrote it, with its markers.
    kind: Literal["sentence", "row", "code", "caption"] = "sentence"
    context: str = ""  # A table row's header.
    markers: list[int] | None = None  # Set once it is kept.

    @property
    def text(self) -> str:
        return self.written if self.kind == "code" else strip_markers(self.written)

    @property
    def cited(self) -> list[int]:
        return markers_in(self.written.rpartition("```")[2])

    @property
    def statement(self) -> str:
        if self.kind != "row":
            return " ".join(self.text.replace("**", "").split())
        pairs = zip(cells(self.context), cells(self.text), strict=False)
        return ", ".join(f"{name} {cell}" for name, cell in pairs if cell)


@dataclass
class Row:
    """One line of the answer, or one listing."""

    prefix: str = ""
    claims: list[Claim] = field(default_factory=list)
    indent: str = ""  # Of a paragraph within a list's item.


def has_hole(rows: list[Row]) -> bool:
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


def take_apart(answer: str) -> list[Row]:
    rows: list[Row] = []
    for index, part in enumerate(_FENCE.split(answer.strip())):
        if index % 2:
            rows.append(Row(claims=[Claim(part, "code")]))
        else:
            rows += _rows(part.removeprefix("\n").removesuffix("\n").split("\n"))
    return rows


def put_together(rows: list[Row]) -> str:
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
                header = f"{kept[0].context}\n|{'---|' * len(cells(kept[0].context))}"
        if row.claims:
            follows = bool(kept) or (follows and bool(row.prefix or row.claims[0].kind == "row"))
    return "\n".join(reversed([*lines, header])).strip("\n")


def _rows(lines: list[str]) -> Iterator[Row]:
    header = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if is_table_row(line) and is_header_rule(following):
            header = strip_markers(line)
        elif is_table_row(line) and header:
            if not is_header_rule(line):
                yield Row(claims=[Claim(line.strip(), "row", header)])
        elif not line.strip():
            header = ""
            yield Row()
        elif any(map(str.isalnum, strip_markers(line))):
            item = LIST_ITEM.match(line)
            prefix = item[0] if item else ""
            indent = "" if item else line[: len(line) - len(line.lstrip())]
            yield Row(prefix, _claims(line.removeprefix(prefix).strip()), indent)


def _claims(line: str) -> list[Claim]:
    # With each marker before its full stop, it stays with its own sentence.
    moved = _MARKERS_AFTER_STOP.sub(r"\2\1", line)
    return [Claim(s, "caption" if _CAPTION.fullmatch(s) else "sentence") for s in sentences(moved)]


def _with_markers(claim: Claim) -> str:
    markers = "".join(f"[{n}]" for n in claim.markers or [])
    if claim.kind == "code":
        code = claim.text.rpartition("```")[0]
        indent = code.rpartition("\n")[2]
        return f"{code}```\n{indent}{markers}"
    if claim.kind == "row":
        return f"{claim.text.removesuffix('|').rstrip()} {markers} |"
    return f"{claim.text} {markers}".rstrip()
