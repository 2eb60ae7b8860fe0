"""Headings, paragraphs, lists and tables from an HTML tree. Word and EPUB come this way too."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from bs4 import Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from citewise.core.items import fenced
from citewise.documents.document import Block, Figure, Heading, Part
from citewise.documents.figures import SMALLEST_SIDE, embedded_picture
from citewise.documents.formats.numerals import FORMS_BY_EXAMPLE, written
from citewise.documents.grids.headers import MERGED
from citewise.documents.grids.tables import GridRow, check_size, tables_in
from citewise.documents.lost_words import text_of_part
from citewise.language.language import without_wrap_spaces

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset
    figcaption figure footer form header hgroup hr html li main ol p pre section summary table
    tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
) | frozenset(_HEADINGS)
_NEVER_TEXT = (
    "script",
    "style",
    "head",
    "template",
    "svg",
    "noscript",
    "rt",
    "rp",
    "annotation",
    "s",
    "del",
    "strike",
)
_LINE_BREAK = "\0"  # Until the white space around it has been collapsed.
_WIDEST_SPAN = 100
_TERM_LEVEL = 7  # Below h6.
_BOX_CLASSES = frozenset(("admonition", "note", "tip", "warning", "caution", "important"))


def parts_of(element: Tag) -> list[Part]:
    parts: list[Part] = []
    loose: list[PageElement] = []
    for child in element.children:
        if isinstance(child, Tag) and not _is_unseen(child) and _has_blocks(child):
            parts += [*_text_and_figures(loose), *_block(child)]
            loose = []
        else:
            loose.append(child)
    return parts + _text_and_figures(loose)


def figure_of(picture: Tag, caption: str = "") -> Figure:
    """Only a picture that is written into the page is kept. An address is never followed."""
    text = " ".join(dict.fromkeys(filter(None, [caption, _flat(str(picture.get("alt", "")))])))
    sizes = (str(picture.get(name, "")).removesuffix("px") for name in ("width", "height"))
    if any(size.isdecimal() and int(size) < SMALLEST_SIDE for size in sizes):
        return Figure(caption)
    return Figure(text, picture=embedded_picture(str(picture.get("src", ""))))


def _text_and_figures(nodes: list[PageElement]) -> list[Part]:
    tags = [node for node in nodes if isinstance(node, Tag) and not _is_unseen(node)]
    pictures = (
        each for tag in tags for each in ([tag] if tag.name == "img" else tag.find_all("img"))
    )
    return [*_paragraph("".join(map(_inline, nodes))), *map(figure_of, pictures)]


def text_of(element: Tag) -> str:
    return _flat(_inline(element).replace(_LINE_BREAK, " "))


def _is_unseen(tag: Tag) -> bool:
    """Or struck out: an old 30 beside a new 14 would read as 3014."""
    return tag.name in _NEVER_TEXT or "line-through" in str(tag.get("style", ""))


def with_addresses(page: Tag) -> None:
    """Write each outside link's address after its words."""
    for link in page.select("a[href^='http://'], a[href^='https://'], a[href^='mailto:']"):
        address = str(link["href"]).removeprefix("mailto:").partition('"')[0]  # Word adds switches.
        bare = address.partition("://")[2].removeprefix("www.").rstrip("/") or address
        if (words := link.get_text()).strip() and unquote(bare) not in unquote(words):
            link.append(f" ({address})")


def _has_blocks(tag: Tag) -> bool:
    return tag.name in _BLOCKS or any(isinstance(c, Tag) and _has_blocks(c) for c in tag.children)


def _block(tag: Tag) -> list[Part]:
    if tag.name in _HEADINGS:
        return [Heading(text, int(tag.name[1]), _anchor(tag))] if (text := text_of(tag)) else []
    if tag.name == "pre":
        for line_break in tag.find_all("br"):
            line_break.replace_with("\n")
        return [Block(fenced(tag.get_text().strip("\n").rstrip()))]
    if tag.name == "figure" and len(pictures := tag.find_all("img")) == 1 and tag.figcaption:
        caption = text_of(tag.figcaption.extract())
        return [figure_of(pictures[0].extract(), caption), *parts_of(tag)]
    if tag.name in ("ul", "ol") and not any(map(_breaks_a_list, tag.find_all(True))):
        figures: list[Part] = []
        return [Block(text), *figures] if (text := _list(tag, figures)) else figures
    if tag.name == "dl":
        return _definitions(tag)
    if _is_box(tag):
        return _box(tag)
    if tag.name == "table" and not _lays_out_the_page(tag):
        return _table(tag)
    return parts_of(tag)


def _anchor(heading: Tag) -> str:
    """Its own id, that of an element which it opens, or that of a target in or just before it."""
    opened, tag = [heading], heading
    while tag.parent and tag.name != "body" and not _follows_text(tag):
        opened.append(tag := tag.parent)
    before = heading.find_previous_sibling()
    targets = [
        *heading.find_all(("a", "span")),
        *([before] if before and not before.contents else []),
    ]
    names = (each.get("id") or (each.name == "a" and each.get("name")) for each in opened + targets)
    return str(next(filter(None, names), ""))


def _follows_text(tag: Tag) -> bool:
    return any(each.get_text().strip() for each in tag.previous_siblings)


def _inline(node: PageElement) -> str:
    if isinstance(node, NavigableString):
        return "" if isinstance(node, PreformattedString) else str(node)
    if not isinstance(node, Tag) or _is_unseen(node):
        return ""
    if node.name == "br":
        return _LINE_BREAK
    if node.name == "input" and node.get("type") in ("checkbox", "radio"):
        return "☑ " if node.has_attr("checked") else "☐ "
    text = "".join(map(_inline, node.children))
    # Run together, 10 and a raised 3 would read as 103.
    if node.name == "sup" and re.fullmatch(r"[-−+]?[\d.,]+|\w", text.strip()):
        return f"^{text.strip()}"
    if node.name == "sub" and text[:1].isdecimal() and str(node.previous_sibling)[-1:].isdecimal():
        return f"_{text}"
    return f" {text} " if node.name in _BLOCKS else text


def _flat(text: str) -> str:
    return " ".join(
        without_wrap_spaces("\n".join(filter(None, map(str.strip, text.split("\n")))), "\n").split()
    )


def _paragraph(text: str) -> list[Part]:
    lines = "\n".join(map(_flat, text.split(_LINE_BREAK))).strip()
    return [Block(lines)] if lines else []


def _breaks_a_list(tag: Tag) -> bool:
    """Tables and sections need to be parts of their own."""
    return tag.name in ("table", "dl", *_HEADINGS) and not tag.find_parent(_is_box)


def _list(listing: Tag, figures: list[Part]) -> str:
    """As Markdown, with an item's content indented under it. Its pictures go to `figures`."""
    items, number = [], _number(listing, "start")
    for item in listing.children:
        if not isinstance(item, Tag):
            items.append(_flat(_inline(item)))
        elif item.name in ("ul", "ol"):
            items.append(textwrap.indent(_list(item, figures), "  "))
        else:
            bullet = f"{number}. " if listing.name == "ol" else "- "
            own = parts_of(item)
            figures += (part for part in own if isinstance(part, Figure))
            body = "\n".join(text_of_part(part) for part in own if not isinstance(part, Figure))
            if body and (form := FORMS_BY_EXAMPLE.get(str(listing.get("type")))):
                bullet, body = "- ", f"{written(number, form)}. {body}"  # Markdown has no letters.
            indented = textwrap.indent(body, " " * len(bullet)).lstrip()
            opens_with_code = f"\n{' ' * len(bullet)}" if body.startswith("```") else ""
            items.append(f"{bullet}{opens_with_code}{indented}" if body else "")
            number += 1
    return "\n".join(filter(None, items))


def _definitions(listing: Tag) -> list[Part]:
    """Each term heads its definition, and opens it too, so that it can be quoted."""
    level = _TERM_LEVEL + min(2, len(listing.find_parents("dl")))
    parts: list[Part] = []
    terms, anchor = list[str](), ""
    for child in listing.find_all(True, recursive=False):
        if child.name == "dt":
            anchor = anchor if terms else _anchor(child)
            terms.append(text_of(child))
            continue
        if term := ", ".join(filter(None, terms)):
            parts += [Heading(term, level, anchor), Block(f"{term.rstrip(':：')}:")]
        parts += _definitions(child) if child.name == "div" and child.dt else _block(child)
        terms = []
    # An empty heading returns to the section around the list.
    return [*parts, *_paragraph(_LINE_BREAK.join(terms)), Heading("", level)]


def _is_box(tag: Tag) -> bool:
    named = tag.get("role") == "note" or _BOX_CLASSES.intersection(tag.get_attribute_list("class"))
    return tag.name in ("div", "aside") and bool(named) and not tag.find(("h1", "h2"))


def _box(box: Tag) -> list[Part]:
    """A note or tip belongs to its section, so its title is no heading."""
    if (layout := box.table) and layout.img and not layout.find_previous_sibling(True):
        cells = [
            cell for cell in layout.find_all(("th", "td")) if cell.find_parent("table") is layout
        ]
        parts = [part for cell in cells for part in parts_of(cell)]
    else:
        parts = parts_of(box)
    kept = (p for p in parts if text_of_part(p) and not isinstance(p, Figure))  # Its icon goes.
    parts = [Block(p.text) if isinstance(p, Heading) else p for p in kept]
    match parts:
        case [Block(text=title), Block(text=text), *rest] if len(title.split()) == 1:
            return [
                Block(f"{title.rstrip(':：')}:{chr(10) if '```' in text else ' '}{text}"),
                *rest,
            ]
    return parts


def _lays_out_the_page(table: Tag) -> bool:
    if table.get("role") == "presentation" or table.find(("h1", "h2", "h3", "pre")):
        return True
    rows = (row for row in table.find_all("tr") if row.find_parent("table") is table)
    return bool(table.table) and all(
        sum(bool(text_of(cell)) for cell in row.find_all(("td", "th"), recursive=False)) <= 1
        for row in rows
    )


def _table(table: Tag) -> list[Part]:
    nested = [t for t in table.find_all("table") if t.find_parent("table") is table]
    inner = [part for tag in nested for part in _block(tag.extract())]
    rows = [list(row.find_all(("td", "th"), recursive=False)) for row in table.find_all("tr")]
    wide = next((row for row in rows if len(row) > 1), [])
    labelled_at_the_side = [cell.name for cell in wide] == ["th", "td"]
    tables = tables_in(_grid(rows), headed=not labelled_at_the_side)
    title = text_of(caption) if (caption := table.find("caption")) else ""
    titled = (replace(t, caption=" · ".join(filter(None, [title, t.caption]))) for t in tables)
    return [*titled, *inner, *map(figure_of, table.find_all("img"))]


def _grid(rows: list[list[Tag]]) -> list[GridRow]:
    placed: list[dict[int, str]] = [{} for _ in rows]
    written, spanned = sum(map(len, rows)), 0
    for index, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in placed[index]:
                column += 1
            across = [text_of(cell), *[MERGED] * (min(_number(cell, "colspan"), _WIDEST_SPAN) - 1)]
            for covered in placed[index : index + max(1, _number(cell, "rowspan"))]:
                covered.update(enumerate(across, start=column))
                spanned += len(across)
            check_size(spanned, written)
    return [GridRow([row.get(i, "") for i in range(max(row, default=0) + 1)]) for row in placed]


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, "")).strip()
    return int(value) if value.isdecimal() else 1


def paragraphs_in(element: Tag) -> Iterator[str]:
    """Its text, found without regard to its structure."""
    for text in element.find_all(string=True):
        if type(text) is NavigableString and not any(map(_is_unseen, text.parents)):
            yield _flat(text)
