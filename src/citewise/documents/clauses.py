"""Give numbered clauses their headings, as contracts, licences and policies seldom mark them.

A number alone proves nothing, since steps and references have numbers too. Clauses count on
through a document, and hold much of its text.
"""

import re
import statistics
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from citewise.documents.document import Block, Heading, Part
from citewise.language.labels import opening_label
from citewise.language.language import ENGLISH_STOPWORDS, HAN, HAN_CHARACTER
from citewise.language.sizes import size_of
from citewise.language.units import numeral_value

_NUMBER = re.compile(
    r"(?=[SACsac\d(一二三四五六七八九十])"  # Only for speed.
    r"(?:(?i:section|article|clause) +(?:[IVX]{1,5}|\d{1,2}(?:\.\d{1,2}){0,3})\b[.:]?(?: +[-–—])?"
    r"|\d{1,2}(?:\.\d{1,2}){1,3}\.?|\d{1,2}[.、)]|^\d{1,2}(?= +[A-Z]{3})|^\(\d{1,2}\)"
    rf"|[一二三四五六七八九十]{{1,3}}、)(?=\s*[A-Z\"“({HAN}])",
    re.M,
)
_MAY_PRECEDE = re.compile(r"(?:^|\n\s*|[.:;。：；][-\"”)]? +|[A-Z]{3} +|\s\s)$")
_REFERENCE = re.compile(r"\b(?:sections?|clauses?|articles?|paragraphs?|exhibit|version)\s+$", re.I)
_TITLE = re.compile(
    r"\s*(\w(?:[^\n.:：。]|\.(?=\w)|(?<=\b[A-Z])\.){0,90}?)"
    r"(?:(?<!\b[A-Z])[.:](?:\s+|$)|：|\s*\n\s*|\s{3,}|$)"
)
_CHINESE_LINE = re.compile(r"\s*([^\n，；。]{1,20})(?:\n\s*|$)")
_CAPITALS = re.compile(r"\s*((?:[A-Z][A-Z'’&,;/-]*\s){1,8})(?=\s*(?:[A-Z][a-z]|\d|\())")
_AFTER_THE_LAST = re.compile(
    r"(?i:exhibit|schedule|annex|appendix|attachment)\b|END OF|IN WITNESS|附[件录]"
    r"|[A-Z]\. +[A-Z]{3}"
)
_FIRST_LEVEL = 12  # Below any heading that the file marks, and any chapter.
_MOST_TITLE_WORDS, _MOST_PLAIN_WORDS, _MOST_HAN = 12, 4, 20
_FEWEST, _FEWEST_UNTITLED = 3, 5
_SHORTEST, _SHORTEST_UNTITLED = 80, 300  # Bytes, in the middle one.
_AMPLE = 200
_LEAST_SHARE = 0.3
_MOST_SERIES = 6  # A contract's exhibits count from 1 again.

Number = tuple[int, ...]


@dataclass(eq=False)
class _Clause:
    part: int
    number: Number
    start: int = 0
    body: int = 0  # Where the words after its title begin.
    title: str = ""  # With its number.
    level: int = 0  # If the file marks it as a heading.
    style: str = ""  # "(" for (1), and 、 for 一、. Each is a series of its own.
    offset: int = 0  # In the whole document.
    room: int = 0  # Up to the next number or heading.


def with_clause_headings(parts: list[Part]) -> list[Part]:
    sizes = [size_of(part.text) if isinstance(part, Block) else 0 for part in parts]
    starts = list(accumulate(sizes, initial=0))
    numbered = list(_numbered(parts, starts))
    breaks = sorted(
        {starts[-1], *(starts[n] for n, p in enumerate(parts) if isinstance(p, Heading))}
    )
    _measure(numbered, breaks)
    chosen: list[list[_Clause]] = []
    for _ in range(_MOST_SERIES):
        series = _longest_series(numbered)
        if not _are_clauses(series, breaks, 0 if chosen else _LEAST_SHARE * starts[-1]):
            break
        chosen.append(series)
        numbered = [c for c in numbered if not series[0].offset <= c.offset <= series[-1].offset]
    return list(_headed(parts, chosen)) if chosen else parts


def _numbered(parts: list[Part], starts: list[int]) -> Iterator[_Clause]:
    for at, part in enumerate(parts):
        if isinstance(part, Heading) and (number := _number_of(part.text)):
            yield _Clause(at, number, title=part.text, level=part.level, offset=starts[at])
        if type(part) is not Block or "```" in part.text:
            continue
        text, done, offset = part.text, 0, starts[at]
        for match in _NUMBER.finditer(text):
            before = text[max(0, match.start() - 20) : match.start()]
            number = _number_of(f"{match[0].strip('()')} ")
            if number and _MAY_PRECEDE.search(before) and not _REFERENCE.search(before):
                offset += size_of(text[done : match.start()])
                done, (title, body) = match.start(), _title_after(text, match.end())
                title = title and f"{match[0]} {title}".replace("、 ", "、")
                style = "(" if match[0][0] == "(" else "" if match[0][0].isascii() else "、"
                yield _Clause(at, number, done, body, title, 0, style, offset)


def _number_of(text: str) -> Number:
    if (label := opening_label(text)) and label.kind in ("section", "article"):
        parts = label.number.split(".")
        return tuple(map(int, parts)) if all(map(str.isdecimal, parts)) else ()
    value = numeral_value(text.partition("、")[0]) if "、" in text[:4] else None
    return (int(value),) if value else ()


def _title_after(text: str, start: int) -> tuple[str, int]:
    """A clause's own title, and where it ends."""
    is_chinese = HAN_CHARACTER.search(text, start, start + _MOST_HAN)
    patterns = _CHINESE_LINE if is_chinese else _CAPITALS, _TITLE
    for match in filter(None, (each.match(text, start) for each in patterns)):
        words, rest = match[1].split(), text[match.end() : match.end() + 1]
        if is_chinese:
            is_title = len(match[1]) <= _MOST_HAN and not {*match[1]} & {*"，；"}
        elif any(word.islower() and word.strip(",;") not in ENGLISH_STOPWORDS for word in words):
            is_a_line = match.end() == len(text) and match[0][-1].isalnum()
            is_a_phrase = len(words) <= _MOST_PLAIN_WORDS and rest and match[0].strip()[-1] in ".:"
            is_title = bool(is_a_line or is_a_phrase) and not {"the", "a", "your"} & {*words}
        else:
            is_title = words[-1].lower() not in ("the", "of", "and", "or", "to", "is", "a")
        is_wrapped = "\n" in match[0] and match[1].isupper() and len(match[1]) > 50
        goes_on = rest.islower() and not match[0].strip().endswith(".")
        if is_title and len(words) <= _MOST_TITLE_WORDS and not (goes_on or is_wrapped):
            return " ".join(words), match.end()
    return "", start


def _measure(clauses: list[_Clause], breaks: list[int]) -> None:
    ends = sorted([*breaks, *(each.offset for each in clauses)])
    for clause in clauses:
        clause.room = ends[min(bisect(ends, clause.offset), len(ends) - 1)] - clause.offset


def _longest_series(clauses: list[_Clause]) -> list[_Clause]:
    """Numbers that follow one another, where one with much text or a title counts for more."""
    # The best series so far that ends at each number, or anywhere under it.
    best: dict[tuple[str, Number], tuple[float, _Clause]] = {}
    before: dict[_Clause, _Clause | None] = {}
    top: tuple[float, _Clause | None] = 0, None
    for clause in clauses:
        options = (
            (found[0] - skipped, found[1])
            for number, skipped in _numbers_before(clause.number)
            if (found := best.get((clause.style, number))) and found[1].number < clause.number
        )
        worth, earlier = max(options, key=lambda each: each[0], default=(0, None))
        if earlier is None and clause.number[-1] > 2 and not clause.level:
            continue
        before[clause] = earlier
        is_sure = clause.title and clause.room >= _AMPLE
        if is_sure:  # A second contract's 4 must not follow this one's 3.
            best = {key: each for key, each in best.items() if each[1] is not earlier}
        worth += 2 if clause.level else min(1, clause.room / _AMPLE) * (1 + bool(clause.title))
        for depth in range(1, len(clause.number) + 1):
            key = clause.style, clause.number[:depth]
            if (is_sure and earlier) or worth >= best.get(key, (0, clause))[0]:
                best[key] = worth, clause
        top = (worth, clause) if worth > top[0] else top
    series, last = [], top[1]
    while last:
        series.append(last)
        last = before[last]
    return _without_steps(series[::-1], clauses)


def _numbers_before(number: Number) -> Iterator[tuple[Number, float]]:
    """Each with what it costs, as one number may have been missed."""
    *outer, last = number
    yield from (((*outer, last - step), step - 1) for step in (1, 2) if last >= step)
    if outer and last <= 2:
        yield tuple(outer), 0
        yield from _numbers_before(tuple(outer))


def _without_steps(series: list[_Clause], numbered: list[_Clause]) -> list[_Clause]:
    """Step 4 of a list within clause 3 is not clause 4."""
    members, earlier = set(series), {b: a for a, b in pairwise(numbered)}
    steps: set[_Clause] = set()
    for each in series:
        above = earlier.get(each)
        goes_on = above and (above in steps or above not in members) and not above.level
        is_a_step = not each.level and (not each.title or each.room < _SHORTEST)
        if (
            above
            and goes_on
            and is_a_step
            and each.number == (*above.number[:-1], above.number[-1] + 1)
        ):
            steps.add(each)
    return [each for each in series if each not in steps]


def _are_clauses(series: list[_Clause], breaks: list[int], least: float) -> bool:
    sizes = []
    for clause, following in zip(series, [*series[1:], None], strict=False):
        end = breaks[min(bisect(breaks, clause.offset), len(breaks) - 1)]
        is_a_parent = following and len(following.number) > len(clause.number)
        if not clause.level and not is_a_parent:
            end = min(end, following.offset if following else end)
            sizes.append(end - clause.offset - size_of(clause.title))
    if len(sizes) < _FEWEST or sum(sizes) < least:
        return False
    own = [each for each in series if not each.level]
    if 2 * sum(bool(each.title or each.number[1:]) for each in own) > len(own):
        return statistics.median(sizes) >= _SHORTEST
    return len(sizes) >= _FEWEST_UNTITLED and statistics.median(sizes) >= _SHORTEST_UNTITLED


def _headed(parts: list[Part], chosen: list[list[_Clause]]) -> Iterator[Part]:
    starting: dict[int, list[tuple[_Clause, int, bool]]] = defaultdict(list)
    for series in chosen:
        marked = {len(each.number): each.level for each in reversed(series) if each.level}
        for clause in (each for each in series if not each.level):
            depth = len(clause.number)
            over = (
                max(1, level - deeper + depth)
                for deeper, level in marked.items()
                if deeper >= depth
            )
            level = min(over, default=_FIRST_LEVEL + depth - 1)
            starting[clause.part].append((clause, level, clause is series[-1]))
    is_in_the_last = False
    for at, part in enumerate(parts):
        own = sorted(starting.get(at, []), key=lambda each: each[0].start)
        if type(part) is not Block:
            yield part
            continue
        opening = part.text[: own[0][0].start] if own else part.text
        if is_in_the_last and _AFTER_THE_LAST.match(opening.strip()):
            is_in_the_last = False
            yield Heading("", _FIRST_LEVEL)
        yield from [replace(part, text=opening.rstrip())] if opening.strip() else []
        ends = [*(each[0].start for each in own[1:]), len(part.text)]
        for (clause, level, is_last), end in zip(own, ends, strict=False):
            is_in_the_last = is_last
            yield Heading(clause.title or f"§ {'.'.join(map(str, clause.number))}", level)
            if text := part.text[clause.body if clause.title else clause.start : end].strip():
                yield replace(part, text=text)
