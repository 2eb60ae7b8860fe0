"""Markdown. Blocks keep their source text, so a quotation can be found in the file."""

import re
from itertools import accumulate

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewise.core.items import DatedBy, fenced
from citewise.core.messages import Notice
from citewise.documents.dating import day_in
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Figure, Heading, Part, Row, Table
from citewise.documents.figures import embedded_picture
from citewise.documents.formats.html_hidden import HiddenParts
from citewise.documents.formats.html_tree import parts_of
from citewise.documents.markup import cells_in
from citewise.documents.secret_patterns import secret_spans

_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(.+)$", re.M)
_DATE_FIELD = re.compile(r"^- (?:date|日期):[ \t]*(.+)$", re.M | re.I)
_CODE_OR_MARKUP = re.compile(
    r"(?P<code>(?P<fence>`{3,})(?s:.*?)(?P=fence)|`[^`\n]+`)|~~(?=[^\s~])[^~]{1,2000}~~ ?"
    r"|<(?P<tag>del|s|strike)>[^<]*</(?P=tag)> ?|<sup>(?P<raised>[-−]?\d+)</sup>"
    r"|<!--(?s:(?:(?!<!--).)*?)-->"
    r"|(?<![\w!\])])\[\[(?!\s)(?:[^\[\]|\n]+\|)?(?P<linked>[^\[\]|\n]*[^\W\d][^\[\]|\n]*)\]\]"
)
# Obsidian's comments may span paragraphs.
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>(?P<fence>`{3,}|~{3,})(?s:.*?)(?P=fence)|`[^`\n]+`|(?:^|\n\n)(?:    |\t).*)"
    r"|(?<![A-Za-z\d%])%%(?s:.*?)%%"
)
_ALIASES = re.compile(r"^- alias(?:es)?:(.*(?:\n +- .*)*)", re.M)
_INLINE_CODE = re.compile(r"`[^`\n]+`")
_MAY_HIDE = re.compile(r"<\w[^<>]{0,500}?(?:\bhidden\b|display\s*:\s*none)|<style\b", re.I)

_SHORTEST_DESCRIPTION = 12
_MOST_ALIASES, _LONGEST_ALIAS = 10, 80

_parser = MarkdownIt("commonmark").enable("table")


def read(data: bytes) -> Document:
    return from_text(decode(data))


def from_text(whole: str) -> Document:
    title, fields, text = _split_front_matter(whole)
    text, warnings = _without_hidden_html(_CODE_OR_COMMENT.sub(r"\g<code>", text))
    lines = text.split("\n")
    tokens = _parser.parse(text)
    parts: list[Part] = [Block(fields)] if fields else []
    for index, token in enumerate(tokens):
        if token.level > 0 or token.map is None or token.type == "hr":
            continue
        source = "\n".join(lines[token.map[0] : token.map[1]]).strip()
        if token.type == "code_block" or (
            token.type == "fence" and not lines[token.map[0]].startswith("`")
        ):
            source = fenced(token.content.rstrip("\n"))
        elif token.type != "fence":
            source = _CODE_OR_MARKUP.sub(_as_seen, source)
        if token.type == "paragraph_open" and (figures := _figures(tokens[index + 1])):
            is_linked = not any(each.picture for each in figures)
            is_worded = any(len(each.text) > _SHORTEST_DESCRIPTION for each in figures)
            # With no picture to show, it is quoted as it is written.
            parts += [Block(source)] if is_linked and is_worded else figures
        elif token.type == "html_block" and any(
            tag in source.lower() for tag in ("<table", "<img")
        ):
            parts += parts_of(BeautifulSoup(source, "lxml"))
        elif token.type == "heading_open":
            parts.append(Heading(_plain_text(tokens[index + 1]), level=int(token.tag[1])))
        elif token.type == "table_open" and source.count("\n") > 1:
            parts.append(_table(source))
        elif source.strip():
            parts.append(Block(source))
    written = _DATE_FIELD.search(fields)
    day = day_in(written[1].partition("T")[0]) if written else ""
    listed = re.split(r",|\n +- ", "".join(_ALIASES.findall(fields)))
    aliases = [*filter(None, (each.strip(" []\"'")[:_LONGEST_ALIAS] for each in listed))]
    aliases = [each for each in aliases[:_MOST_ALIASES] if not any(secret_spans(each))]
    dated_by: DatedBy = "front matter" if day else ""
    return Document(parts, title, warnings, "", day, dated_by, aliases)


def _without_hidden_html(text: str) -> tuple[str, list[Notice]]:
    """A hidden element may span paragraphs. The rest of the source stays as it is written."""
    if not _MAY_HIDE.search(text):
        return text, []
    lines = text.split("\n")
    for token in _parser.parse(text):  # Markup in code is only shown, so it is masked.
        if token.type in ("fence", "code_block") and token.map:
            lines[slice(*token.map)] = (" " * len(line) for line in lines[slice(*token.map)])
    masked = _INLINE_CODE.sub(lambda code: " " * len(code[0]), "\n".join(lines))
    line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
    hidden, kept, done = HiddenParts(BeautifulSoup(masked, "html.parser")), [], 0
    for tag in hidden.tags:
        start = line_starts[(tag.sourceline or 1) - 1] + (tag.sourcepos or 0)
        if start >= done:
            kept.append(text[done:start])
            done = _end_of_element(masked, start, tag)
    return "".join([*kept, text[done:]]), hidden.remove()


def _end_of_element(text: str, start: int, tag: Tag) -> int:
    """An element that is never closed ends with its opening tag."""
    marks = re.compile(rf"<(/?){re.escape(tag.name)}\b[^<>]*>", re.I).finditer(text, start)
    depth, first_end = 0, start
    for mark in marks:
        depth, first_end = depth + (-1 if mark[1] else 1), first_end if depth else mark.end()
        if depth == 0 or tag.is_empty_element:
            return mark.end()
    return first_end


def _figures(inline: Token) -> list[Figure]:
    """Those of a paragraph that has nothing but pictures, which may be links."""
    children = [
        each for each in inline.children or [] if each.content.strip() or each.type == "image"
    ]
    if any(each.type != "image" for each in children):
        return []
    return [
        Figure(each.content, picture=embedded_picture(str(each.attrs["src"]))) for each in children
    ]


def _table(source: str) -> Table:
    lines = (line.strip() for line in source.split("\n"))
    names, rule, *rows = (line if line.startswith("|") else f"| {line} |" for line in lines)
    body = [Row(cells_in(row), written=row) for row in rows]
    return Table(body, cells_in(names), written_header=f"{names}\n{rule}")


def _as_seen(match: re.Match[str]) -> str:
    """Comments and struck-out text go, raised digits get a mark, and a wiki link is its words."""
    return match["code"] or match["linked"] or (f"^{match['raised']}" if match["raised"] else "")


def _split_front_matter(text: str) -> tuple[str, str, str]:
    """The title, the other fields as a list, and the body."""
    front = _FRONT_MATTER.match(text)
    if front is None:
        return "", "", text
    title = _TITLE_FIELD.search(front[1])
    lines = filter(str.strip, _TITLE_FIELD.sub("", front[1]).split("\n"))
    fields = "\n".join(f"  {line}" if line[0] in " -" else f"- {line}" for line in lines)
    return title[1].strip(" \"'") if title else "", fields, text[front.end() :]


def _plain_text(inline: Token) -> str:
    words = (
        " " if child.type == "softbreak" else child.content
        for child in inline.children or []
        if child.type != "html_inline"
    )
    return _CODE_OR_MARKUP.sub(_as_seen, "".join(words)).strip()
