"""The automatic numbers of OpenDocument, which a file holds only as rules."""

from typing import Any

from citewise.documents.formats.numerals import FORMS_BY_EXAMPLE, written


def attribute(element: Any, name: str) -> str:
    """In whichever namespace."""
    return next((v for k, v in element.attrib.items() if k.endswith(f"}}{name}")), "")


def list_labels(content: Any, shared: Any) -> dict[Any, str]:
    """For each paragraph or heading that opens a list's item, its label, such as "3.2" or "-"."""
    styles = {
        attribute(style, "name"): {attribute(level, "level"): level for level in style}
        for root in (shared, content)
        for style in root.iter("{*}list-style")
    }
    labels: dict[Any, str] = {}
    counts_by_id: dict[str, list[int]] = {}
    counts_by_style: dict[str, list[int]] = {}

    def count(listing: Any, levels: dict[str, Any], counts: list[int], depth: int) -> None:
        for item in listing.iterfind("{*}list-item"):
            level = levels.get(str(depth + 1))
            if len(item) and not item[0].tag.endswith("}list"):
                counts += [1] * (depth - len(counts))
                first = int((level is not None and attribute(level, "start-value")) or 1)
                following = counts[depth] + 1 if depth < len(counts) else first
                counts[depth:] = [int(attribute(item, "start-value") or following)]
                labels[item[0]] = _label(levels, counts)
            for inner in item.iterfind("{*}list"):
                count(inner, levels, counts, depth + 1)

    for listing in content.iter("{*}list"):
        if not listing.getparent().tag.endswith("}list-item"):
            style = attribute(listing, "style-name")
            counts = counts_by_id.get(attribute(listing, "continue-list"), [])
            if attribute(listing, "continue-numbering") == "true":
                counts = counts or counts_by_style.get(style, [])
            counts_by_id[attribute(listing, "id") or "none"] = counts_by_style[style] = counts
            count(listing, styles.get(style, {}), counts, 0)
    return _outline_labels(content, shared) | labels


def _outline_labels(content: Any, shared: Any) -> dict[Any, str]:
    levels = {attribute(each, "level"): each for each in shared.iter("{*}outline-level-style")}
    labels, counts = {}, list[int]()
    for heading in content.iter("{*}h"):
        if attribute(heading, "is-list-header") != "true":
            depth = int(attribute(heading, "outline-level") or 1) - 1
            counts += [1] * (depth - len(counts))
            counts[depth:] = [counts[depth] + 1 if depth < len(counts) else 1]
            labels[heading] = _label(levels, counts)
    return labels


def _label(levels: dict[str, Any], counts: list[int]) -> str:
    level = levels.get(str(len(counts)))
    if level is None or not attribute(level, "num-format"):
        return "-"
    shown = int(attribute(level, "display-levels") or 1)
    numbers = [
        written(number, _form(levels.get(str(depth), level)))
        for depth, number in enumerate(counts, start=1)
    ]
    middle = ".".join(numbers[-shown:])
    return f"{attribute(level, 'num-prefix')}{middle}{attribute(level, 'num-suffix')}"


def _form(level: Any) -> str:
    return FORMS_BY_EXAMPLE.get(attribute(level, "num-format")[:1], "decimal")
