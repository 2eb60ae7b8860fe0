"""Web pages, without their navigation."""

import re
import warnings
from codecs import BOM_UTF8

from bs4 import BeautifulSoup, Tag
from w3lib.encoding import html_body_declared_encoding

from citewise.documents.document import Document
from citewise.documents.formats.html_hidden import HiddenParts
from citewise.documents.formats.html_tree import paragraphs_in, parts_of, text_of, with_addresses
from citewise.documents.lost_words import with_lost_words

_FURNITURE_TAGS = ("nav", "select", "dialog")
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog")
_FURNITURE_NAME = re.compile(
    r"(?:^|[-_])(?:nav(?:bar|igation|header|footer)?|breadcrumbs?|cookie-?(?:banner|consent|notice)"
    r"|toc|noprint|headerlink|editsection)$|^(?:site-|page-)?(?:footer|sidebar)$",
    re.I,
)
_TEXT_PER_ADDRESS, _SHORT_PAGE = 1500, 15_000
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DEEPEST = 40
_KEPT_AT_ANY_DEPTH = frozenset(
    "p br pre ul ol li table tr td th h1 h2 h3 h4 h5 h6 sup s del script style".split()  # noqa: SIM905
)
_FEWEST_MENU_LINKS = 3
_LONGEST_SIGNPOST = 20
_MENU_LINK_SHARE, _PROSE_LINK_SHARE = 0.9, 0.5


def read(data: bytes) -> Document:
    page = parse(data)
    content = page.select_one("main, [role=main]") or page
    for box in page.select("input[type=checkbox], .checkbox-on, .checkbox-off"):
        is_ticked = box.has_attr("checked") or "checkbox-on" in box.get_attribute_list("class")
        if box.find_parent(("li", "td")) and not box.find_parent("nav"):
            box.replace_with("☑ " if is_ticked else "☐ ")
    hidden = HiddenParts(page)  # Before the furniture goes, as that has the tabs' buttons.
    _remove_furniture(content, len(text_of(content)))
    left_out = hidden.remove()
    _remove_page_turners(content, page)
    # Where every other term links to an encyclopaedia, the addresses would drown the text.
    if len(content.select("a[href^='http']")) * _TEXT_PER_ADDRESS <= max(
        len(content.get_text()), _SHORT_PAGE
    ):
        with_addresses(content)
    headings = page.find_all("h1")
    title = headings[0] if len(headings) == 1 else page.find("title")
    name, plain = text_of(title) if title else "", list(paragraphs_in(content))
    return Document(with_lost_words(parts_of(content), plain), name, left_out)


def parse(data: bytes) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):  # That XHTML is XML, for one.
        # To a browser, "gb2312" and "iso-8859-1" name larger sets than they do to the parser.
        declared = None if data.startswith(BOM_UTF8) else html_body_declared_encoding(data)
        page = BeautifulSoup(data, "lxml", from_encoding=declared)
    _flatten(page)
    return page


def _flatten(page: Tag) -> None:
    """Tags that were never closed nest without end. Below a depth, only their content is kept."""
    waiting, deep = [(page, 0)], []
    while waiting:
        tag, depth = waiting.pop()
        is_wrapper = depth > _DEEPEST and tag.name not in _KEPT_AT_ANY_DEPTH
        if is_wrapper:
            deep.append(tag)
        waiting += ((c, depth + (not is_wrapper)) for c in tag.children if isinstance(c, Tag))
    for tag in deep:
        if tag.name == "div":
            tag.insert(0, " ")
        tag.unwrap()


def _remove_furniture(element: Tag, page_length: int) -> None:
    for child in element.find_all(True, recursive=False):
        # Sites also give such names to the element that wraps their content.
        named = _is_named_furniture(child) and len(text_of(child)) < page_length / 2
        if named or _is_furniture(child) or _is_menu(child):
            child.decompose()
        else:
            _remove_furniture(child, page_length)


def _remove_page_turners(content: Tag, page: Tag) -> None:
    """Links that stand alone and lead to what the page's head calls its previous and next pages."""
    neighbours = {link.get("href") for link in page.select("link[rel~=prev], link[rel~=next]")}
    for link in content.select("div > a[href]") if neighbours else ():
        if link["href"] in neighbours and link.parent and _link_share(link.parent) == 1:
            link.extract()


def _is_furniture(tag: Tag) -> bool:
    if tag.name in ("footer", "header"):
        return not tag.find("h1") and not tag.find_parent(("article", "section", "main", "table"))
    if tag.name == "aside" and tag.find(("nav", "input")) and not tag.find(("p", "pre", "table")):
        return True  # A site's search box or contents tree.
    if tag.name == "a" and str(tag.get("href")).startswith("#"):  # A heading's ¶ or #.
        return bool(tag.find_parent(_HEADINGS)) and not any(map(str.isalnum, tag.get_text()))
    if tag.name == "button":  # Unless it is a question that unfolds its answer.
        return not (
            tag.has_attr("aria-controls") or tag.find_parent(("h2", "h3", "h4", "h5", "dt"))
        )
    return tag.name in _FURNITURE_TAGS or tag.get("role") in _FURNITURE_ROLES


def _is_named_furniture(tag: Tag) -> bool:
    # An id is often made from a heading's words, so only the whole of it counts.
    named = any(map(_FURNITURE_NAME.search, tag.get_attribute_list("class"))) or any(
        map(_FURNITURE_NAME.fullmatch, tag.get_attribute_list("id"))
    )
    is_content = tag.name == "section" or "section" in tag.get_attribute_list("class")
    # In a book, a sidebar is a box of prose.
    is_content |= (
        "sidebar" in tag.get_attribute_list("class") and _link_share(tag) < _PROSE_LINK_SHARE
    )
    return named and not is_content and tag.name not in _HEADINGS


def _is_menu(tag: Tag) -> bool:
    """Nothing but links. Inside the main text, such a list is content."""
    if tag.name not in ("ul", "div", "aside") or tag.find_parent(("main", "article", "table")):
        return False
    links = tag.find_all("a", href=True)
    if not links or tag.find(("h1", "table")):
        return False
    is_long_enough = len(links) >= _FEWEST_MENU_LINKS
    return (is_long_enough and _link_share(tag) >= _MENU_LINK_SHARE) or _is_signpost(tag, links)


def _is_signpost(tag: Tag, links: list[Tag]) -> bool:
    """A closing box such as "Related topics": a label, and the site's other pages a line each."""
    stand_alone = all(
        link.parent and _link_share(link.parent) == 1 and ":" not in str(link["href"])
        for link in links
    )
    unlinked = len(text_of(tag)) - sum(len(text_of(link)) + 1 for link in links)
    is_last = tag.name == "div" and not tag.find_next_sibling(lambda other: text_of(other) != "")
    return is_last and stand_alone and 0 < unlinked <= _LONGEST_SIGNPOST


def _link_share(tag: Tag) -> float:
    linked = sum(sum(map(str.isalnum, link.get_text())) for link in tag.find_all("a", href=True))
    letters = sum(map(str.isalnum, tag.get_text()))
    return linked / letters if letters else 1
