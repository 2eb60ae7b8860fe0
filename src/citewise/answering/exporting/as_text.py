"""A saved answer as HTML or as Markdown."""

from collections.abc import Iterable
from html import escape
from textwrap import indent

from markdown_it.tree import SyntaxTreeNode

from citewise.answering.exporting.page import Page, is_a_figure
from citewise.core.items import fenced
from citewise.core.messages import phrase
from citewise.documents.spreadsheets import as_plain_markdown

_STYLE = """
body { max-width: 60em; margin: 2em auto; padding: 0 1em; color: #1d232b;
  font: 15px/1.55 system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif; }
table { border-collapse: collapse; margin: 1em 0; font-size: 0.93em; }
th, td { border: 1px solid #c9ccd1; padding: 5px 9px; text-align: start; vertical-align: top; }
.figure { text-align: end; }
th { background: #eef1f5; }
pre { background: #f4f4f1; padding: 0.7em; white-space: pre-wrap; }
a { color: #1f5fa8; text-decoration: none; }
.note { margin: 0.7em 0; font-size: 0.88em; overflow-wrap: anywhere; }
.note blockquote { margin: 0.1em 0 0 2em; color: #4a525d; }
.warning { color: #7d5600; }
:target { background: #ffe9a0; }
"""


def as_html(page: Page) -> bytes:
    notes = (
        f'<div class="note" id="note-{note.n}"><b>[{note.n}]</b> {escape(note.place)}'
        f"<blockquote>{escape(note.words)}{_html(note.blocks)}</blockquote></div>"
        for note in page.notes
    )
    lines = [
        f'<!doctype html>\n<html lang="{page.language}">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(page.title)}</title>\n<style>{_STYLE}</style>",
        f"<h1>{escape(page.title)}</h1>\n{_html(page.blocks)}",
        *(f'<p class="warning">{escape(warning)}</p>' for warning in page.warnings),
        f"<h2>{phrase('sources', page.language)}</h2>",
        *notes,
    ]
    return "\n".join([*lines, "</html>\n"]).encode()


def as_markdown(page: Page) -> bytes:
    notes = (
        f"[^{note.n}]: {as_plain_markdown(note.place)}"
        + (f": “{as_plain_markdown(note.words)}”" if note.words else "")
        + indent(f"\n\n{_markdown(note.blocks)}", "    ").rstrip()
        for note in page.notes
    )
    parts = [f"# {as_plain_markdown(page.title)}", _markdown(page.blocks)]
    parts += (f"> {as_plain_markdown(warning)}" for warning in page.warnings)
    return "\n\n".join([*parts, f"## {phrase('sources', page.language)}", *notes]).encode() + b"\n"


def _html(nodes: Iterable[SyntaxTreeNode]) -> str:
    return "".join(map(_element, nodes))


def _element(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return escape(node.content)
        case "marker":
            return f'<sup><a href="#note-{node.content}">[{node.content}]</a></sup>'
        case "softbreak" | "hardbreak":
            return "<br>"
        case "code_inline":
            return f"<code>{escape(node.content)}</code>"
        case "fence":
            return f"<pre><code>{escape(node.content)}</code></pre>\n"
        case "hr":
            return "<hr>\n"
    if node.type == "inline" or node.hidden:
        return _html(node.children)
    number = f' value="{int(node.info)}"' if node.tag == "li" and node.info else ""
    kind = ' class="figure"' if is_a_figure(node) else ""
    return f"<{node.tag}{number}{kind}>{_html(node.children)}</{node.tag}>" + "\n" * node.block


def _markdown(nodes: Iterable[SyntaxTreeNode], joint: str = "\n\n") -> str:
    return joint.join(map(_written, nodes))


def _written(node: SyntaxTreeNode) -> str:
    match node.type:
        case "fence":
            return fenced(node.content.removesuffix("\n"))
        case "heading":
            return f"{node.markup} {_markdown(node.children)}"
        case "blockquote":
            return indent(_markdown(node.children), "> ", lambda line: True)
        case "list_item":
            bullet = f"{node.info}. " if node.info else "- "
            return bullet + indent(_markdown(node.children), " " * len(bullet)).lstrip()
        case "tr":
            cells = (
                _inline(cell).replace("\\|", "|").replace("|", "\\|") for cell in node.children
            )
            return f"| {' | '.join(cells)} |"
        case "thead":
            return f"{_markdown(node.children)}\n|{'---|' * len(node.children[0].children)}"
        case "table" | "tbody" | "bullet_list" | "ordered_list":
            return _markdown(node.children, "\n")
    return _inline(node)


def _inline(node: SyntaxTreeNode) -> str:
    text = node.content
    match node.type:
        case "text":
            return (
                " " * text.startswith(" ") + as_plain_markdown(text) + " " * text[1:].endswith(" ")
            )
        case "marker":
            return f"[^{text}]"
        case "softbreak" | "hardbreak":
            return "  \n"
        case "code_inline":
            return f"{node.markup} {text} {node.markup}" if "`" in text else f"`{text}`"
    return node.markup + "".join(map(_inline, node.children)) + node.markup * bool(node.children)
