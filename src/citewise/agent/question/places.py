"""Places that a question names: a page, a numbered section or article, a table or a figure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citewise.library.storage.records import StoredPassage
from citewise.text.cues import cue
from citewise.text.labels import Label, labels_in, opening_label
from citewise.text.terms import content_words

_DOTTED_NUMBER = re.compile(r"(?<![\w.](?<=[ -~]))[1-9]\d?(?:\.\d{1,2}){1,4}(?![\d%]|\.\d)")
_MOST_WORDS_BESIDE_A_BARE_NUMBER = 5
_NUMBERED_ALIKE = {"chapter", "section", "article"}
_FRONT_MATTER = 3  # Passages.


@dataclass(frozen=True)
class Place:
    label: Label | None  # None for the front of a document, where its authors are named.
    rest: str  # What else the question says.

    def among(self, passages: Sequence[StoredPassage]) -> list[StoredPassage]:
        """`passages` are one document's, in order."""
        label = self.label
        if label is None:
            return [p for p in passages[:_FRONT_MATTER] if p.page == 1 and _is_front(p)]
        if label.kind == "page":
            return [passage for passage in passages if str(passage.page) == label.number]
        for exactly in (True, False):
            headed = [p for p in passages if any(_opens(h, label, exactly) for h in p.headings)]
            if found := headed or _entry(passages, label, exactly):
                return found
        return []


def place_named(question: str) -> Place | None:
    labels = list(labels_in(question))
    if len(labels) == 1 or (labels and labels[0][0].kind == "page"):
        label, words = labels[0]
        return Place(label, question.replace(words, " "))
    if len(numbers := _DOTTED_NUMBER.findall(question)) == 1:
        rest = question.replace(numbers[0], " ")
        if len(content_words(rest)) <= _MOST_WORDS_BESIDE_A_BARE_NUMBER:
            return Place(Label("section", numbers[0]), rest)
    rest, count = cue("authors").subn(" ", question)
    return Place(None, rest) if count else None


def _is_front(passage: StoredPassage) -> bool:
    heading = "".join(passage.headings[-1:])
    return not (opening_label(heading) or cue("abstract").fullmatch(heading))


def _opens(text: str, label: Label, exactly: bool) -> bool:
    """People say "section 3.2" or "clause 3.2" for whatever the document numbers 3.2."""
    found = opening_label(text)
    if found is None or found.number != label.number:
        return False
    return found.kind == label.kind or (not exactly and {found.kind, label.kind} <= _NUMBERED_ALIKE)


def _entry(passages: Sequence[StoredPassage], label: Label, exactly: bool) -> list[StoredPassage]:
    """From the paragraph that opens with the label: an article, a clause or a caption."""
    if label.kind == "section" and "." not in label.number:
        return []  # A paragraph that opens with a plain number is a step in some list.
    for index, passage in enumerate(passages):
        lines = passage.text.split("\n")
        at = next((n for n, line in enumerate(lines) if _opens(line, label, exactly)), None)
        if at is not None:
            after = [p for p in passages[index + 1 :] if _goes_on(passage, p, label)]
            rest = lines[at + 1 :]
            end = next((n for n, line in enumerate(rest) if _is_sibling(line, label)), None)
            text = "\n".join([lines[at], *rest[:end]]).strip()
            return [passage.model_copy(update={"text": text}), *(after if end is None else [])]
    return []


def _goes_on(first: StoredPassage, later: StoredPassage, label: Label) -> bool:
    if not later.shares_section_with(first):
        return False
    if label.kind in ("table", "figure"):
        return _opens(later.text, label, exactly=True)
    return first.section > 0 and not _is_sibling(later.text, label) and label.kind == "article"


def _is_sibling(line: str, label: Label) -> bool:
    other = opening_label(line)
    if other is None or other.number.startswith(f"{label.number}."):
        return False
    return other.kind == label.kind != "section" or ("." in other.number and "." in label.number)
