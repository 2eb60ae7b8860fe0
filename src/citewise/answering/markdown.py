"""Write an answer as Markdown: each quotation under its heading, and the sources below."""

import re
from collections.abc import Sequence
from urllib.parse import quote as url_quote

from citewise.answering.citations import Quote, without_markers
from citewise.core.answer import Answer, Citation, Passage, place_in
from citewise.core.items import GRID_LINES, Content
from citewise.core.messages import phrase
from citewise.core.passage import StoredPassage
from citewise.documents.spreadsheets import as_plain_markdown
from citewise.language.language import language_of, without_wrap_spaces
from citewise.language.sentences import WRAPPED_LINE_WIDTH
from citewise.language.sizes import display_width
from citewise.language.terms import content_words

_FENCE = "```"
_CLOSING_MARKS = ".!?:;。！？：；"
# Two commands on one line would be another command, so such lines are left as they are.
_COMMAND = re.compile(r"[|{}\\$=<>]|\s(?:--?\w|[.~]?/\w)")

_EXCERPT_CHARACTERS = 200
_ROWS_NAMED = 20
_RULE = "\n\n---\n\n"


def write_answer(quotes: list[Quote]) -> tuple[str, list[Citation]]:
    citations = [quote.cited_as(n) for n, quote in enumerate(quotes, start=1)]
    parts: list[str] = []
    above, is_headed = None, False
    passages = [quote.passage for quote in quotes]
    titles = {"", *(quote.passage.title for quote in quotes)}  # They add nothing to the source.
    for quote, citation in zip(quotes, citations, strict=True):
        heading, place = "".join(quote.passage.headings[-1:]), (citation.source, citation.heading)
        # After another section's heading, words without their own would seem to stand under it.
        is_title = heading in titles and not is_headed
        is_said = heading == citation.sheet or (heading and quote.text.startswith(heading))
        if quote.introduction:
            parts.append(f"### {without_markers(quote.introduction)}")
            is_headed = True
        elif not (is_title or is_said or citation.header or place == above):
            name = _section_name(quote.passage, passages)
            parts.append(f"### {without_markers(name)}")
            is_headed = True
        parts.append(_with_marker(quote, citation))
        above = place
    return "\n\n".join(parts), citations


def _section_name(passage: StoredPassage, quoted: list[StoredPassage]) -> str:
    """Among several documents, "Examples", or a heading that they share, does not say of what."""
    *outer, heading = passage.headings or [passage.source]
    others = [each for each in quoted if each.source != passage.source]
    if namesakes := [each for each in others if each.headings[-1:] == [heading]]:
        is_own = outer and all(each.headings[-2:] != [outer[-1], heading] for each in namesakes)
        return f"{outer[-1] if is_own else passage.source} > {heading}"
    if others and outer and len(content_words(heading)) == 1:
        return f"{outer[-1]} > {heading}"
    return heading


def _with_marker(quote: Quote, citation: Citation) -> str:
    content = quote.content
    text = _laid_out(_with_highlight(content, citation.highlight) if quote.is_clear else content)
    if citation.header:
        between = "\n" if quote.passage.content.column_names else "\n\n"
        text = without_markers(citation.header) + between + text
    ends = (item.end for item in content.of_kind("listing", *GRID_LINES))
    stands_alone = max(ends, default=-1) >= len(content.text)
    return text + ("\n\n" if stands_alone else " ") + f"[{citation.n}]"


def _with_highlight(quote: Content, highlight: str) -> Content:
    """Its first paragraph in bold, unless it is code, a row, or all that is quoted."""
    part = quote.find(highlight)
    later = (item.start for item in part.items if item.start > 0)
    item = part.opening("list item")
    words = highlight[len(item.marker) if item else 0 : min(later, default=None)]
    # Markdown ends bold only after a letter, or before a space, which Chinese does not have.
    words = words.partition("\n\n")[0].strip().rstrip(_CLOSING_MARKS)
    start = quote.text.find(words, quote.text.find(highlight))
    is_prose = not quote.part(start, start + len(words)).of_kind("listing", *GRID_LINES)
    if not words or highlight == quote.text or "*" in words or not is_prose:
        return quote
    return quote.with_inserted(start + len(words), "**").with_inserted(start, "**")


def _laid_out(content: Content) -> str:
    """Listings as they are, with any fence that the quotation cut off. Prose is unwrapped."""
    parts, done = [], 0
    for item, (start, end) in zip(content.of_kind("listing"), content.listings, strict=True):
        fence = item.marker or _FENCE
        opening = f"{fence}\n" if item.start < 0 else ""
        closing = "" if (opening + content.text[start:end]).count(fence) > 1 else f"\n{fence}"
        parts += [_unwrapped(content.part(done, start)), opening, content.text[start:end], closing]
        done = end
    return "".join([*parts, _unwrapped(content.part(done))])


def _unwrapped(prose: Content) -> str:
    """Lines that an editor wrapped are joined, so that the reader's window can wrap them."""
    kinds = {item.start: item.kind for item in prose.of_kind("list item", *GRID_LINES)}
    lines: list[str] = []
    was_long, at = False, 0
    for line in without_markers(prose.text).split("\n"):
        kind, at = kinds.get(at + len(line) - len(line.lstrip())), at + len(line) + 1
        goes_on = was_long and line.strip() and not kind
        if goes_on and not any(map(_COMMAND.search, (lines[-1], line))):
            joint = without_wrap_spaces(f"{lines[-1][-1]} {line.lstrip()[0]}")[1:-1]
            lines[-1] += joint + line.lstrip()
        else:
            lines.append(line.rstrip())
        was_long = display_width(line.strip()) >= WRAPPED_LINE_WIDTH and kind not in GRID_LINES
    return "\n".join(lines) + prose.text[len(prose.text.rstrip(" ")) :]


def with_footer(answer: Answer) -> str:
    """With its sources, warnings and related sections, for programs that show only a message."""
    language = language_of(answer.original_query)
    cited = (each for each in answer.citations if each.source != "catalogue")
    lines = [f"- [{each.n}] {_source(each)}" for each in cited]
    lines += (f"- ⚠ {as_plain_markdown(each.text(language))}" for each in answer.notices)
    lines += (f"- ? {as_plain_markdown(each)}" for each in answer.suggestions)
    for passage in answer.related:
        # Under an answer they are a pointer. Under "I don't know" they are all that there is.
        words = passage.text if answer.status == "unknown" else excerpt(passage.text)
        lines.append(
            f"- ↪ {phrase('related', language)}: {_source(passage)}\n  > {as_plain_markdown(words)}"
        )
    return answer.answer + _RULE + "\n".join(lines) if lines else answer.answer


def excerpt(text: str, most: int = _EXCERPT_CHARACTERS) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= most else f"{flat[:most]}…"


def without_footer(text: str) -> str:
    answer, rule, footer = text.rpartition(_RULE)
    return answer if rule and footer.startswith(("- [", "- ⚠", "- ?", "- ↪")) else text


def _source(item: Citation | Passage) -> str:
    heading = "" if item.heading == item.sheet else item.heading
    where = item.place
    if isinstance(item, Citation) and len(item.rows) > 1:
        some = ", ".join(map(str, item.rows[:_ROWS_NAMED])) + (
            "…" if item.rows[_ROWS_NAMED:] else ""
        )
        where = f"{place_in(item.source, item.page, item.sheet, None)}, rows {some}"
    place = as_plain_markdown(" · ".join(filter(None, [where, heading, item.date])))
    is_from_the_web = isinstance(item, Citation) and item.kind == "web"
    address = item.url or (item.source if is_from_the_web else "")
    return f"[{place}]({url_quote(address, safe=':/?#&=%+,;@')})" if address else place


def conversation_as_markdown(messages: Sequence[tuple[str, str, Sequence[Citation]]]) -> str:
    """Each message is its role, its text and its citations."""
    parts = []
    for role, text, citations in messages:
        parts.append(f"## {as_plain_markdown(text)}" if role == "user" else text)
        parts.append("\n".join(f"- [{each.n}] {_source(each)}" for each in citations))
    return "\n\n".join(filter(None, parts)) + "\n"
