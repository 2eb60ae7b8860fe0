"""Take a written answer apart into claims, and put what survives back in the same shape."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from citewise.core.items import row_text
from citewise.core.messages import phrase
from citewise.documents.markup import LIST_ITEM, bare
from citewise.language.cues import cue
from citewise.language.language import language_of
from citewise.language.sentences import sentences

OWN = "[own]"  # A model ends its own advice with it.

_NUMBERS = r"\d{1,3}(?:\s*[,，、]\s*\d{1,3})*"
MARKERS = re.compile(rf"(?:\s*[\[【](?:\^?{_NUMBERS}|own)[\]】])+")
_CODE_OR_MARKERS = re.compile(rf"(`[^`\n]+`)|{MARKERS.pattern}")
_MARKERS_AFTER_STOP = re.compile(rf"([.。!！?？])({MARKERS.pattern})")
_CODE_OR_BOLD = re.compile(r"(?s:```.*?```)|`[^`\n]+`|\*\*([^\w\s*]*)(\w[^*\n]*?)([^\w\s*]*)\*\*")
_CAPTION = re.compile(r"#+ .*|\*\*[^*]+\*\*[:：]?|.*[:：]\**")
_parser = MarkdownIt("commonmark").enable("table").disable(["code", "html_block"])


class Spot(NamedTuple):
    """Where in a claim's text the model put markers, and the sources that they name."""

    at: int
    cited: list[int]


@dataclass
class Claim:
    text: str  # As the model wrote it, without its markers.
    spots: list[Spot]  # With no marker, there is one at its end.
    kind: Literal["sentence", "row", "code", "caption"] = "sentence"
    code: str = ""  # Of a listing, without its fences.
    names: Sequence[str] = ()  # Of a row's columns.
    cells: Sequence[str] = ()
    is_advice: bool = False
    markers: list[list[int]] | None = None  # For each spot. Set once it is kept.

    @property
    def cited(self) -> list[int]:
        return list(dict.fromkeys(n for spot in self.spots for n in spot.cited))

    @property
    def statement(self) -> str:
        if self.kind != "row":
            return " ".join(self.text.replace("**", "").split())
        pairs = zip(self.names, self.cells, strict=False)
        return ", ".join(f"{name} {cell}" for name, cell in pairs if cell)

    def words_before(self, index: int) -> str:
        """What the markers at that spot stand for. In a row, with its column's name."""
        if len(self.spots) == 1:
            return self.code or self.statement
        start, end = self.spots[index - 1].at if index else 0, self.spots[index].at
        if self.kind != "row":
            return self.text[start : end if self.spots[index + 1 :] else None]
        column = self.text[:end].replace("\\|", "").removeprefix("|").count("|")
        return " ".join([*self.names[column : column + 1], self.text[start:end].split("|")[-1]])


@dataclass
class Line:
    """One line of the answer, or one listing."""

    prefix: str = ""
    claims: list[Claim] = field(default_factory=list)
    indent: str = ""  # Of a paragraph within a list's item.


def has_hole(rows: list[Line]) -> bool:
    """Whether a step, an item, a command or the opening sentence was left out.

    A page with a table is still of use without them, and says what it lacks.
    """
    claims = [(row, claim) for row in rows for claim in row.claims]
    if any(claim.kind == "row" and claim.markers is not None for _, claim in claims):
        return False
    said = [claim for _, claim in claims if claim.kind != "caption" and not claim.is_advice]
    parts = (claim for row, claim in claims if row.prefix or claim.kind in ("row", "code"))
    return any(claim.markers is None and not claim.is_advice for claim in (*said[:1], *parts))


def renumbered(answer: str, numbers: Mapping[int, int | None]) -> str:
    """A finished answer as a model would write it now. Markers with no new number go."""

    def replaced(match: re.Match[str]) -> str:
        kept = dict.fromkeys(filter(None, map(numbers.get, markers_in(match[0]))))
        return match[1] or " " * bool(kept) + "".join(f"[{n}]" for n in kept)

    answer = _CODE_OR_MARKERS.sub(replaced, answer)
    for language in ("en", "zh"):
        for label in ("own_view", "own_paragraph"):
            answer = answer.replace(phrase(label, language), OWN)
    return answer


def markers_in(text: str) -> list[int]:
    found = (match[0] for match in _CODE_OR_MARKERS.finditer(text) if not match[1])
    return list(dict.fromkeys(int(n) for markers in found for n in re.findall(r"\d+", markers)))


def strip_markers(text: str) -> str:
    return _CODE_OR_MARKERS.sub(lambda match: match[1] or "", text).strip()


def take_apart(answer: str) -> list[Line]:
    written = _CODE_OR_BOLD.sub(_as_markdown_takes_it, answer).strip().split("\n")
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


def _as_markdown_takes_it(match: re.Match[str]) -> str:
    """Bold cannot end between a mark and a letter, as in **注意：**本条, so marks go outside."""
    text, start, end = match.string, match.start(), match.end()
    touches_a_letter = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    return f"{match[1]}**{match[2]}**{match[3]}" if match[2] and touches_a_letter else match[0]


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
            found[start] = [
                Line(claims=[Claim(text, [Spot(len(text), cited)], "code", token.content)])
            ]
        elif token.type == "tr_open":
            row = takewhile(lambda each: each.type != "tr_close", tokens[index:])
            cells = [bare(strip_markers(each.content)) for each in row if each.type == "inline"]
            line = written[start].strip()
            if tokens[index - 1].type == "thead_open":
                names, found[start], found[start + 1] = cells, [], []
            elif "|" in line:  # Markdown also takes a sentence right under a table for a row.
                text, spots = _without_spots(line, len(strip_markers(line).rstrip("| ")))
                claim = Claim(text, spots, "row", "", names, cells, is_advice=OWN in line)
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
        elif kept and (follows or any(map(_stands_alone, kept))):
            lines.append(row.indent + row.prefix + _as_a_line(kept))
            if kept[0].kind == "row":
                header = f"{row_text(kept[0].names)}\n|{'---|' * len(kept[0].names)}"
        if row.claims:
            follows = bool(kept) or (follows and bool(row.prefix or row.claims[0].kind == "row"))
    return "\n".join(reversed([*lines, header])).strip("\n")


def _as_a_line(claims: list[Claim]) -> str:
    """Several sentences of advice share one label."""
    if len(claims) == 1 or not all(claim.is_advice for claim in claims):
        return " ".join(map(_with_markers, claims))
    bare = (_with_markers(replace(claim, is_advice=False)) for claim in claims)
    return " ".join([phrase("own_paragraph", language_of(claims[0].text)), *bare])


def _stands_alone(claim: Claim) -> bool:
    return claim.kind != "caption" or any(claim.markers or ())


def _claims(line: str) -> list[Claim]:
    claims = []
    # With each marker before its full stop, it stays with its own sentence.
    for written in sentences(_MARKERS_AFTER_STOP.sub(r"\2\1", line)):
        text, spots = _without_spots(written, len(strip_markers(written)))
        if not any(map(str.isalnum, text[spots[-1].at :])):
            spots[-1] = Spot(len(text), spots[-1].cited)
        claim = Claim(text, spots, "caption" if _CAPTION.fullmatch(written) else "sentence")
        is_unmarked_advice = not claim.cited and cue("advice").search(text)
        claim.is_advice = OWN in written or line.startswith(OWN) or bool(is_unmarked_advice)
        claims.append(claim)
    return claims


def _without_spots(written: str, usual: int) -> tuple[str, list[Spot]]:
    groups = (match for match in _CODE_OR_MARKERS.finditer(written) if markers_in(match[0]))
    spots = [Spot(len(strip_markers(written[: m.start()])), markers_in(m[0])) for m in groups]
    return strip_markers(written), spots or [Spot(usual, [])]


def _with_markers(claim: Claim) -> str:
    groups = ["".join(f"[{n}]" for n in numbers) for numbers in claim.markers or []]
    if claim.kind == "code":
        code = claim.text.rpartition("```")[0]
        indent = code.rpartition("\n")[2]
        return f"{code}```\n{indent}{groups[0]}"
    text = claim.text
    if claim.is_advice:
        end = len(text.rstrip("| ")) if claim.kind == "row" else len(text)
        text = f"{text[:end]} {phrase('own_view', language_of(text))}{text[end:]}"
    for spot, group in reversed([*zip(claim.spots, groups, strict=True)]):
        # Markdown would take [1](see above) for a link.
        gap = " " * text[spot.at :].startswith("(")
        text = f"{text[: spot.at]} {group}{gap}{text[spot.at :]}" if group else text
    return text
