"""Markdown. Blocks keep their source text, so a quotation can be found in the file."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Heading, Part, Row, Table
from citewise.text.tables import is_table_row

_FRONT_MATTER = re.compile(r"---[ \t]*\n([\w-]+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_TITLE_FIELD = re.compile(r"^title:[ \t]*(.+)$", re.M)
_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*-->\s*", re.S)

_parser = MarkdownIt("commonmark").enable("table")


def read(data: bytes) -> Document:
    title, text = _split_front_matter(decode(data))
    lines = text.split("\n")
    tokens = _parser.parse(text)
    parts: list[Part] = []
    for index, token in enumerate(tokens):
        if token.level > 0 or token.map is None or token.type == "hr":
            continue
        source = "\n".join(lines[token.map[0] : token.map[1]]).strip()
        if token.type == "heading_open":
            parts.append(Heading(_plain_text(tokens[index + 1]), level=int(token.tag[1])))
        elif token.type == "table_open" and source.count("\n") > 1:
            parts.append(_table(source))
        elif not _COMMENT.fullmatch(source):
            parts.append(Block(source))
    return Document(parts, title)


def _table(source: str) -> Table:
    lines = (line.strip() for line in source.split("\n"))
    names, rule, *rows = (line if is_table_row(line) else f"| {line} |" for line in lines)
    return Table([Row(row) for row in rows], f"{names}\n{rule}")


def _split_front_matter(text: str) -> tuple[str, str]:
    front = _FRONT_MATTER.match(text)
    if front is None:
        return "", text
    title = _TITLE_FIELD.search(front[1])
    return title[1].strip(" \"'") if title else "", text[front.end() :]


def _plain_text(inline: Token) -> str:
    words = (
        " " if child.type == "softbreak" else child.content
        for child in inline.children or []
        if child.type != "html_inline"
    )
    return "".join(words).strip()
