"""Take out of a web page what its reader can never see. Tabs and accordions are only folded."""

import re
from contextlib import suppress
from itertools import islice

import soupsieve
import tinycss2
from bs4 import Tag

from citewise.core.messages import Notice, notice

# The names that frameworks and authors give to what a click unfolds.
_FOLDING_NAME = re.compile(
    r"(?:^|[-_\s])(?:tabs?|tabpanel|tabcontent|tabbed|accordion|collaps\w*|carousel|faqs?|spoiler"
    r"|expand\w*|toggle\w*|dropdown|slides?)(?:$|[-_\s\d])",
    re.I,
)
_NAMES_ITS_TARGET = (
    "aria-controls",
    "href",
    "data-target",
    "data-bs-target",
    "data-tab",
    "onclick",
)
_NAME = re.compile(r"[\w-]+")
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_TOP_LEVEL_COMMA = re.compile(r",(?![^(\[]*[)\]])")
_MAIN = "main, [role=main]"
_FOLDING_DEPTH = 3  # A panel is named by itself, or by a wrapper this near.
_FEWEST_LETTERS = 12  # Less is a sort key or an icon's label, and is not worth a warning.


class HiddenParts:
    def __init__(self, page: Tag) -> None:
        by_rule = _hidden_by_style_sheets(page)
        hidden = [tag for tag in page.find_all(True) if _is_hidden(tag, id(tag) in by_rule)]
        targets = _targets_of_controls(page) if hidden else set()
        self.tags = [tag for tag in hidden if not _is_folded(tag, targets)]

    def remove(self) -> list[Notice]:
        """Returns the warning to give, if any. Parts that have gone meanwhile do not count."""
        letters = 0
        for tag in self.tags:
            if not tag.decomposed:
                letters += sum(map(str.isalnum, tag.get_text()))
                tag.decompose()
        return [notice("hidden_text")] if letters >= _FEWEST_LETTERS else []


def _is_hidden(tag: Tag, is_hidden_by_a_rule: bool) -> bool:
    own = _hides(str(tag["style"])) if tag.has_attr("style") else None
    has_the_attribute = tag.has_attr("hidden") and tag["hidden"] != "until-found"
    return (has_the_attribute or is_hidden_by_a_rule) if own is None else own


def _hides(declarations: object) -> bool | None:
    """None if they do not say."""
    found = tinycss2.parse_blocks_contents(declarations, skip_comments=True, skip_whitespace=True)
    values = {
        each.lower_name: tinycss2.serialize(each.value).strip().lower()
        for each in found
        if each.type == "declaration"
    }
    if values.get("display") == "none" or values.get("visibility") in ("hidden", "collapse"):
        return True
    return False if "display" in values or "visibility" in values else None


def _hidden_by_style_sheets(page: Tag) -> set[int]:
    """The ids of the tags that the page's own rules hide, and never show again."""
    sheets = (each for each in page.find_all("style") if "print" not in str(each.get("media")))
    rules = [rule for sheet in sheets for rule in tinycss2.parse_stylesheet(sheet.get_text())]
    hiding, showing = list[str](), list[str]()
    for rule in rules:
        is_conditional = rule.type == "at-rule" and rule.lower_at_keyword == "media"
        for each in tinycss2.parse_rule_list(rule.content or []) if is_conditional else [rule]:
            hides = _hides(each.content) if each.type == "qualified-rule" else None
            selectors = tinycss2.serialize(each.prelude) if hides is not None else ""
            if hides and not is_conditional:
                hiding += _TOP_LEVEL_COMMA.split(selectors)
            elif hides is False:  # Such as ".answer.open", or "input:checked ~ .answer".
                lasts = (
                    part.split()[-1] for part in _TOP_LEVEL_COMMA.split(selectors) if part.strip()
                )
                showing += (found[0] for last in lasts if (found := _CLASS_OR_ID.search(last)))
    return _selected(page, hiding) - _selected(page, showing if hiding else [])


def _selected(page: Tag, selectors: list[str]) -> set[int]:
    found: set[int] = set()
    for selector in dict.fromkeys(selectors):
        with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):  # As for ::before.
            found.update(map(id, page.select(selector)))
    return found


def _targets_of_controls(page: Tag) -> set[str]:
    """The ids that a link, a button or a script's call names."""
    names: set[str] = set()
    for tag in page.find_all(True):
        for attribute in tag.attrs.keys() & _NAMES_ITS_TARGET:
            value = str(tag[attribute])
            if attribute != "href" or value.startswith(("#", "javascript:")):
                names.update(_NAME.findall(value))
    return names


def _is_folded(tag: Tag, targets: set[str]) -> bool:
    if tag.name in ("html", "body") or tag.css.match(_MAIN) or tag.select_one(_MAIN):
        # The whole page waits for a script to load.
        return True
    if tag.get("id") in targets or tag.get("role") == "tabpanel":
        return True
    before = tag.find_previous_sibling(True)
    if before and (before.name == "button" or before.attrs.keys() & {"onclick", "aria-expanded"}):
        return True
    near = [tag, *islice(tag.parents, _FOLDING_DEPTH - 1)]
    names = (name for each in near for name in each.get_attribute_list("class") if name)
    return any(map(_FOLDING_NAME.search, [str(tag.get("id", "")), *names]))
