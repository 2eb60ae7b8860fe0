"""Write quotations out as Markdown, each under its heading and with one marker."""

import re

from citewise.agent.evidence.citations import without_markers
from citewise.answer import Citation
from citewise.text.language import without_wrap_spaces
from citewise.text.sentences import LIST_ITEM, display_width
from citewise.text.tables import is_table_row
from citewise.text.terms import content_words
from citewise.text.units import FENCE, listings

_CLOSING_MARKS = ".!?:;。！？：；"
_WRAPPED_LINE_WIDTH = 50
# Two commands on one line would be another command, so such lines are left as they are.
_COMMAND = re.compile(r"[|{}\\$=<>]|\s(?:--?\w|[.~]?/\w)")


def write_answer(citations: list[Citation], titles: set[str]) -> str:
    """`titles` are those of the documents. They say nothing that the source's name does not."""
    parts: list[str] = []
    above, is_headed = None, False
    has_several_sources = len({citation.source for citation in citations}) > 1
    for citation in citations:
        heading, place = citation.heading.rpartition(" > ")[2], (citation.source, citation.heading)
        # After another section's heading, words without their own would seem to stand under it.
        is_title = heading in (*titles, "") and not is_headed
        is_said = heading == citation.sheet or (heading and citation.quote.startswith(heading))
        if not (is_title or is_said or citation.header or place == above):
            parts.append(f"### {without_markers(_section_name(citation, has_several_sources))}")
            is_headed = True
        parts.append(_with_marker(citation))
        above = place
    return "\n\n".join(parts)


def _section_name(citation: Citation, has_several_sources: bool) -> str:
    """Among several documents, "Examples" or "Description" alone does not say of what."""
    *outer, heading = citation.heading.split(" > ")
    if has_several_sources and outer and len(content_words(heading)) == 1:
        return f"{outer[-1]} > {heading}"
    return heading or citation.source


def _with_marker(citation: Citation) -> str:
    text = _laid_out(_with_highlight(citation.quote, citation.highlight))
    if citation.header:
        between = "\n" if is_table_row(citation.header.rpartition("\n")[2]) else "\n\n"
        text = without_markers(citation.header) + between + text
    last = text.rpartition("\n")[2]
    stands_alone = is_table_row(last) or FENCE in last
    return text + ("\n\n" if stands_alone else " ") + f"[{citation.n}]"


def _with_highlight(quote: str, highlight: str) -> str:
    """Its first paragraph in bold, unless it is code, a row, or all that is quoted."""
    words = highlight.partition("\n\n")[0].partition(FENCE)[0]
    words = words[: next((at for at in _item_starts(words) if at), None)]
    item = LIST_ITEM.match(words)
    # Markdown ends bold only after a letter, or before a space, which Chinese does not have.
    words = words[item.end() if item else 0 :].strip().rstrip(_CLOSING_MARKS)
    start = quote.find(words, quote.find(highlight))
    in_code = any(a <= start < b for a, b in listings(quote))
    if not words or highlight == quote or in_code or "*" in words or is_table_row(words):
        return quote
    return f"{quote[:start]}**{words}**{quote[start + len(words) :]}"


def _item_starts(text: str) -> list[int]:
    starts = [0, *(index + 1 for index, character in enumerate(text) if character == "\n")]
    return [start for start in starts if LIST_ITEM.match(text, start) or text[start:][:1] == "|"]


def _laid_out(text: str) -> str:
    """Listings as they are, with any fence that the quotation cut off. Prose is unwrapped."""
    parts, done = [], 0
    for start, end in listings(text):
        code = text[start:end]
        opening = "" if code.lstrip().startswith(FENCE) else f"{FENCE}\n"
        closing = "" if (opening + code).count(FENCE) > 1 else f"\n{FENCE}"
        parts += [_unwrapped(text[done:start]), opening, code, closing]
        done = end
    return "".join([*parts, _unwrapped(text[done:])])


def _unwrapped(prose: str) -> str:
    """Lines that an editor wrapped are joined, so that the reader's window can wrap them."""
    lines: list[str] = []
    was_long = False
    for line in without_markers(prose).split("\n"):
        goes_on = was_long and line.strip() and not _item_starts(line.lstrip())
        if goes_on and not any(map(_COMMAND.search, (lines[-1], line))):
            joint = without_wrap_spaces(f"{lines[-1][-1]} {line.lstrip()[0]}")[1:-1]
            lines[-1] += joint + line.lstrip()
        else:
            lines.append(line.rstrip())
        was_long = display_width(line.strip()) >= _WRAPPED_LINE_WIDTH and not is_table_row(line)
    return "\n".join(lines) + prose[len(prose.rstrip(" ")) :]
