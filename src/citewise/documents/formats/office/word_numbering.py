"""Word's automatic numbers, which a file holds only as rules, and its styles' outline levels."""

import re
from collections.abc import Iterator
from typing import Any

from citewise.documents.formats.numerals import written

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value_of(element: Any, path: str, attribute: str = "val") -> str | None:
    found = None if element is None else element.find(W + path.replace("/", f"/{W}"))
    return None if found is None else found.get(W + attribute, "")


class Styles:
    def __init__(self, root: Any) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}

    def setting(self, paragraph: Any, path: str) -> str | None:
        """The paragraph's own, or else that of its style or a style that that is based on."""
        values = (value_of(each, f"pPr/{path}") for each in (paragraph, *self.chain(paragraph)))
        return next((value for value in values if value is not None), None)

    def run_setting(self, run: Any, path: str, attribute: str = "val") -> str | None:
        """The run's own, or else that of its character style or its paragraph's style."""
        paragraph = next(run.iterancestors(f"{W}p"), None)
        holders = (run, *self.chain(run, "rPr/rStyle"), *self.chain(paragraph))
        values = (value_of(each, f"rPr/{path}", attribute) for each in holders)
        return next((value for value in values if value is not None), None)

    def font(self, run: Any) -> str:
        holders = (run, *self.chain(run, "rPr/rStyle"))
        return next(filter(None, (value_of(each, "rPr/rFonts", "ascii") for each in holders)), "")

    def chain(self, element: Any, style: str = "pPr/pStyle") -> Iterator[Any]:
        name, seen = value_of(element, style), set()
        while name in self._by_id and name not in seen:
            seen.add(name)
            yield self._by_id[name]
            name = value_of(self._by_id[name], "basedOn")


class Numbering:
    """Counts as it goes, so ask it about each paragraph once, in order."""

    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get(f"{W}numId"): each for each in root.iter(f"{W}num")}
        self._schemes = {s.get(f"{W}abstractNumId"): s for s in root.iter(f"{W}abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[Any, int]] = set()

    def label(self, paragraph: Any) -> str:
        """Such as "3.2" or 第五条. Empty for a bullet, or no list."""
        listing = self._lists.get(self._styles.setting(paragraph, "numPr/numId"))
        if listing is None:
            return ""
        levels = self._levels(listing)
        depth = self._depth(paragraph, levels)
        if depth not in levels or value_of(levels[depth], "numFmt") == "bullet":
            return ""
        counts = self._counts.setdefault(value_of(listing, "abstractNumId"), {})
        starts = {at: int(value_of(level, "start") or 1) for at, level in levels.items()}
        counts[depth] = counts[depth] + 1 if depth in counts else starts[depth]
        override = listing.find(f"{W}lvlOverride[@{W}ilvl='{depth}']")
        if (restart := value_of(override, "startOverride")) and (listing, depth) not in self._begun:
            counts[depth] = int(restart)
        self._begun.add((listing, depth))
        for deeper in [at for at in counts if at > depth]:
            if value_of(levels.get(deeper), "lvlRestart") != "0":  # As articles across chapters.
                del counts[deeper]

        def number(match: re.Match[str]) -> str:
            at, is_legal = int(match[1]) - 1, value_of(levels[depth], "isLgl") is not None
            form = "decimal" if is_legal else value_of(levels.get(at), "numFmt") or "decimal"
            return written(counts.setdefault(at, starts.get(at, 1)), form)

        return re.sub(r"%(\d)", number, value_of(levels[depth], "lvlText") or "")

    def _levels(self, listing: Any) -> dict[int, Any]:
        scheme = self._schemes.get(value_of(listing, "abstractNumId"))
        if shared := value_of(scheme, "numStyleLink"):
            linked = (s for s in self._schemes.values() if value_of(s, "styleLink") == shared)
            scheme = next(linked, scheme)
        found = (
            level
            for each in (scheme, listing)
            if each is not None
            for level in each.iter(f"{W}lvl")
        )
        return {int(level.get(f"{W}ilvl", 0)): level for level in found}

    def _depth(self, paragraph: Any, levels: dict[int, Any]) -> int:
        if stated := self._styles.setting(paragraph, "numPr/ilvl"):
            return int(stated)
        names = [style.get(f"{W}styleId") for style in self._styles.chain(paragraph)]
        return next((at for at, level in levels.items() if value_of(level, "pStyle") in names), 0)
