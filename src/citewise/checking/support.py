"""Whether one passage supports one claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from citewise.checking.columns import in_wrong_column
from citewise.checking.quantities import (
    Quantity,
    follows_from,
    same_amount,
    same_sign,
    stated_scales,
)
from citewise.checking.statement import Statement, key, read
from citewise.checking.windows import Window, whole, window_for
from citewise.text.language import HAN_CHARACTER, language_of
from citewise.text.names import mentions

# With less of its wording than this in the source, a claim is about something else.
_LEAST_WORDING = 0.3
_DERIVED = "may be worked out from the source"
_AS_CLOSE = 0.1
_REFERS_BACK = re.compile(
    r"\b(?:he|she|it|they|his|her|its|their|him|them|this|these)\b|[他她它其该]", re.I
)
_YES_OR_NO = re.compile(r"^\W*(?:yes|no|是的|不是|不)\s*[,，。.]\s*(?=\S)", re.I)


class Verdict(IntEnum):
    NO = 0
    DOUBTFUL = 1
    YES = 2


@dataclass(frozen=True)
class Support:
    verdict: Verdict
    reason: str
    quote: str = ""
    wording: float = 0  # The share of the claim's words that the quote has.
    derived: bool = False  # It has a figure that only arithmetic gives.


@dataclass(frozen=True)
class _Case:
    claim: Statement
    window: Window
    label: Statement
    question: Statement
    same_language: bool


Objection = tuple[Verdict, str]


def check(
    claim: str, passage: str, label: str = "", question: str = "", as_one: bool = False
) -> Support:
    """`label` is the passage's title and headings. What only `question` says is never a yes."""
    statement = read(_YES_OR_NO.sub("", claim))
    same_language = language_of(claim) == language_of(passage) or not any(map(str.isalpha, passage))
    window = whole(passage) if as_one else window_for(statement, passage)
    if not window.lines:
        return Support(Verdict.NO, "the source is empty")
    if not (same_language or as_one) and not set(statement.words) & window.terms:
        window = _by_figures(statement, whole(passage))
    case = _Case(statement, window, read(label), read(question), same_language)
    missing = [word for word in statement.words if word not in window.terms | case.label.terms]
    wording = 1 - len(missing) / len(statement.words) if statement.words else 1
    objections = [*_figures(case), *_names(case), *_wording(case, missing), *_order(case)]
    if same_language:
        objections += _negations(case)
    if _YES_OR_NO.match(claim):
        objections.append((Verdict.DOUBTFUL, "it draws a yes or no from the source"))
    verdict, reason = min(
        objections, key=lambda o: o[0], default=(Verdict.YES, "the source says so")
    )
    derived = any(why.endswith(_DERIVED) for _, why in objections)
    return Support(verdict, reason, window.quote, wording, derived)


def firmest(supports: Sequence[Support]) -> int:
    """Which support decides. One that is clearly closer in wording does, even if it says no."""
    closest = max(support.wording for support in supports)
    close = [i for i, support in enumerate(supports) if support.wording >= closest - _AS_CLOSE]
    return max(close, key=lambda i: (supports[i].verdict, supports[i].wording))


def _by_figures(claim: Statement, window: Window) -> Window:
    """Across languages no words match, so the figures have to point to the sentence."""
    figures = [figure for figure in claim.quantities if not figure.incidental]
    for line in window.lines if figures else []:
        if all(any(same_amount(f, q) for q in line.statement.quantities) for f in figures):
            return Window(window.passage, [line])
    return window


def _figures(case: _Case) -> Iterator[Objection]:
    claim, window = case.claim, case.window
    scales = stated_scales(f"{case.label.text}\n{read(window.passage).text}")
    found = [*window.quantities, *case.label.quantities]
    for claimed in claim.quantities:
        matches = [source for source in found if same_amount(claimed, source, scales)]
        rivals = [q for q in window.quantities if q.unit == claimed.unit and _unclaimed(q, claim)]
        if claimed.incidental:
            continue
        if any(same_sign(claimed, claim.text, match, window.text) for match in matches):
            if claimed.unit and not (
                window.headers or claimed.is_year or any(m.unit for m in matches)
            ):
                yield Verdict.DOUBTFUL, f"the source gives {claimed.text} no unit"
        elif matches:
            yield Verdict.NO, f"the source gives {claimed.text} the other sign"
        elif any(
            source.value == claimed.value and source.unit and claimed.unit for source in found
        ):
            yield Verdict.NO, f"the source gives {claimed.text} another unit"
        elif not rivals and any(same_amount(claimed, asked) for asked in case.question.quantities):
            yield Verdict.DOUBTFUL, f"{claimed.text} comes from the question"
        elif follows_from(claimed, [*found, *case.question.quantities]):
            yield Verdict.DOUBTFUL, f"{claimed.text} {_DERIVED}"
        else:
            yield Verdict.NO, f"{claimed.text} is not in the supporting words"
    if misplaced := in_wrong_column(claim, window, scales):
        yield Verdict.NO, f"{misplaced.text} is in another column"


def _unclaimed(figure: Quantity, claim: Statement) -> bool:
    return not figure.incidental and not any(same_amount(q, figure) for q in claim.quantities)


def _names(case: _Case) -> Iterator[Objection]:
    window = case.window
    near = f"{case.label.text}\n{window.text}"
    before = window.passage[: window.lines[-1].span[0]]
    # Names are translated; identifiers, and Latin names inside Chinese, are not.
    translated = not case.same_language
    in_chinese = language_of(case.claim.text) == "zh"
    names = [
        n
        for n in case.claim.names
        if not translated or (in_chinese and not HAN_CHARACTER.search(n))
    ]
    for name in (*case.claim.identifiers, *names):
        if _has(near, name):
            continue
        if _has(case.question.text, name):
            yield Verdict.DOUBTFUL, f"{name} comes from the question"
        elif _has(before, name) and _REFERS_BACK.search(window.text) and not _other_names(case):
            yield Verdict.DOUBTFUL, f"{name} may be what a pronoun means"
        else:
            yield Verdict.NO, f"{name} is not in the supporting words"


def _other_names(case: _Case) -> bool:
    """Whether the window names something that the claim leaves out, and may have replaced."""
    names = (name for line in case.window.lines for name in line.statement.names)
    return any(not _has(case.claim.text, name) for name in names)


def _has(text: str, name: str) -> bool:
    return mentions(text, name) or (name.isascii() and key(name) in read(text).terms)


def _wording(case: _Case, missing: list[str]) -> Iterator[Objection]:
    claim = case.claim
    figures = any(not figure.incidental for figure in claim.quantities)
    # A calculator's result has no words, so there the figure is all that can be compared.
    has_prose = any(line.statement.words for line in case.window.lines)
    thin = len(missing) > max(1, (1 - _LEAST_WORDING) * len(claim.words))
    if not claim.words and not figures:
        yield Verdict.NO, "it states nothing that can be checked"
    elif not case.same_language and missing:
        yield Verdict.DOUBTFUL, "the source is in another language"
    elif (thin and has_prose) or (missing == list(claim.words) and not figures):
        yield Verdict.NO, "little of it is in the source"
    elif not claim.words:
        yield Verdict.DOUBTFUL, "it is a bare figure"
    elif missing:
        yield Verdict.DOUBTFUL, f"the source lacks: {', '.join(missing[:5])}"
    if len(case.window.lines) > 1:
        yield Verdict.DOUBTFUL, "it joins several sentences or rows"


def _negations(case: _Case) -> Iterator[Objection]:
    claim = case.claim
    denied = [words for line in case.window.lines for words in line.statement.negated]
    for words in claim.negated:
        if not any(set(words) & set(other) or not (words or other) for other in denied):
            yield Verdict.NO, "it denies what the source does not"
    for words in denied:
        if words and not any(set(words) & set(other) for other in claim.negated):
            if words[0] in claim.terms and not claim.negated:
                yield Verdict.NO, "it states what the source denies"
            else:
                yield Verdict.DOUBTFUL, "it leaves out a negation"


def _order(case: _Case) -> Iterator[Objection]:
    """The same words in another order may be two things swapped."""
    [first, *_] = case.window.lines
    claim, source = case.claim, first.statement
    if first.header is None:
        places = [source.words.index(word) for word in claim.words if word in source.words]
        if places != sorted(places):
            yield Verdict.DOUBTFUL, "its words are in another order"
        if _skips_a_figure(claim, source):
            yield Verdict.DOUBTFUL, "the source has several figures of that kind"
    elif sum(not figure.is_year for figure in claim.quantities) > 1:
        yield Verdict.DOUBTFUL, "it takes several figures from a table"


def _skips_a_figure(claim: Statement, source: Statement) -> bool:
    """Unless a claim repeats them all in order, it may have picked the wrong one of its kind."""
    for unit in {figure.unit for figure in claim.quantities if not figure.incidental}:
        ours, theirs = ([q for q in s.quantities if q.unit == unit] for s in (claim, source))
        if len(theirs) > 1 and [q.value for q in ours] != [q.value for q in theirs]:
            return True
    return False
