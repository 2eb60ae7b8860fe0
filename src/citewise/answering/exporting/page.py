"""What a saved answer holds, whatever its format: the text, parsed, and the notes."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from citewise.core.answer import Answer, Citation
from citewise.core.messages import phrase
from citewise.language.language import Language, language_of, well_formed

_MARKER = re.compile(r"\[(\d+)\]")
_FIGURE = re.compile(r"[-−+(]?[$€£¥]?\d[\d,.]*[%)]?")
_MARKUP = re.compile(r"[*_`\\]+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKDOWN_FILES = (".md", ".markdown", ".mdx", ".ipynb")
_ROWS_NAMED = 20


@dataclass(frozen=True)
class Note:
    n: int
    place: str
    words: str  # As they stand in the source; or else empty, and `blocks` has them.
    blocks: list[SyntaxTreeNode]  # For rows of a table, or a query and its result.


@dataclass(frozen=True)
class Page:
    language: Language
    title: str
    blocks: list[SyntaxTreeNode]
    warnings: list[str]
    notes: list[Note]

    @classmethod
    def of(cls, answer: Answer) -> "Page":
        """Its title is its own first heading, if a model wrote one, and otherwise the question."""
        language = language_of(answer.original_query or answer.answer)
        literal = (c.quote for c in answer.citations if not c.source.endswith(_MARKDOWN_FILES))
        numbers = {cited.n for cited in answer.citations}
        blocks = _parsed(answer.answer, "\n".join(literal), numbers)
        title = " ".join(_clean(answer.original_query).split())
        if blocks and blocks[0].tag in ("h1", "h2"):
            title = plain_text(blocks.pop(0))
        says_what_is_missing = phrase("left_out", language, "") in answer.answer
        news = (
            n for n in answer.notices if n.code != "partly_answered" or not says_what_is_missing
        )
        warnings = [_clean(each.text(language)) for each in news]
        notes = [_note(cited, language) for cited in answer.citations]
        return cls(language, title, blocks, warnings, notes)


def plain_text(node: SyntaxTreeNode) -> str:
    return "".join(each.content for each in node.walk() if each.type in ("text", "code_inline"))


def is_a_figure(cell: SyntaxTreeNode) -> bool:
    """Such a cell is set to the right, so that a column's digits line up."""
    return cell.type == "td" and _FIGURE.fullmatch(plain_text(cell).strip()) is not None


def _note(cited: Citation, language: Language) -> Note:
    unit = "slide" if cited.source.lower().endswith(".pptx") else "page"
    rows = ", ".join(map(str, cited.rows[:_ROWS_NAMED])) + "…" * bool(cited.rows[_ROWS_NAMED:])
    numbers = {unit: cited.page, "sheet": cited.sheet, "row": rows or cited.row, "line": cited.line}
    if cited.worked_out and cited.worked_out.sql:  # Its quotation counts them.
        del numbers["row"]
    heading = " > ".join(cited.heading.split(" > ")[-2:]) if cited.heading != cited.sheet else ""
    places = (phrase(f"at_{name}", language, n) for name, n in numbers.items() if n)
    place = _clean(" · ".join(filter(None, [cited.source, heading, *places, cited.url])))
    if cited.header or cited.quote.startswith("|") or cited.worked_out:
        return Note(
            cited.n, place, "", _parsed(f"{cited.header}\n{cited.quote}", cited.quote, set())
        )
    return Note(cited.n, place, " ".join(_clean(cited.quote).split()), [])


def _parsed(markdown: str, literal: str, numbers: set[int]) -> list[SyntaxTreeNode]:
    """Nothing becomes a link, a picture or HTML. Stars that a source has stay stars."""
    own = "".join(literal.split())

    def marker_or_own_marks(state: StateInline, silent: bool) -> bool:
        marker, marks = (pattern.match(state.src, state.pos) for pattern in (_MARKER, _MARKUP))
        if marker and int(marker[1]) in numbers:
            if not silent:
                state.pending = state.pending.rstrip(" ")
                state.push("marker", "", 0).content = marker[1]
            state.pos = marker.end()
            return True
        around = state.src[max(0, state.pos - 1) : marks.end() + 1] if marks else ""
        if not marks or "".join(around.split()) not in own:
            return False
        state.pending += "" if silent else marks[0]
        state.pos = marks.end()
        return True

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["code", "lheading", "reference", "autolink", "link", "image", "entity"])
    parser.inline.ruler.after("text", "marker", marker_or_own_marks)
    return list(SyntaxTreeNode(parser.parse(_clean(markdown))).children)


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", well_formed(text))
