"""Formats 1 and 2 stored a passage as text alone. Find its lists, listings and table rows again."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from pydantic import TypeAdapter

from citewise.core.answer import Json
from citewise.core.items import Content, Cutter, Item
from citewise.core.passage import PARAGRAPH_BREAK
from citewise.documents.document import Row, Table
from citewise.documents.markup import cells_in, typed

_ITEMS, _CONTENT = TypeAdapter(tuple[Item, ...]), TypeAdapter(Content)

FIRST_WITH_ITEMS = 3  # Later formats only add fields, so they need nothing but a new stamp.


def new_payloads(points: Iterable[Json]) -> list[Json]:
    """For the passages of one version of a document: those `points` that need a new `payload`."""
    in_order = sorted(points, key=lambda point: point["payload"]["metadata"]["position"])
    old = [p["payload"]["metadata"] | {"text": p["payload"]["page_content"]} for p in in_order]
    changes = []
    for point, before, after in zip(in_order, old, with_items(old), strict=True):
        if after != before:
            metadata = {key: value for key, value in after.items() if key != "text"}
            payload = point["payload"] | {"metadata": metadata}
            changes.append({"points": [point["id"]], "payload": payload})
    return changes


def with_items(passages: list[Json]) -> list[Json]:
    """`passages` are one document's, in order. A list or a listing may run across several."""

    def run_of(passage: Json) -> object:
        section = passage.get("section"), passage["headings"]
        return passage["position"] if _is_table(passage) else section

    upgraded: list[Json] = []
    for _, group in groupby(passages, run_of):
        run = list(group)
        contents = [_table(run[0])] if _is_table(run[0]) else _prose(run)
        upgraded += map(_holding, run, contents)
    return upgraded


def _holding(passage: Json, content: Content) -> Json:
    if passage.get("items") or isinstance(passage.get("wide_row"), dict):
        return passage
    kept = {key: value for key, value in passage.items() if key not in ("rows", "wide_row")}
    if passage.get("wide_row"):
        return kept | {"wide_row": _CONTENT.dump_python(content, mode="json")}
    items = _ITEMS.dump_python(content.items, mode="json", exclude_defaults=True)
    return kept | {"items": items} if items else kept


def _prose(run: list[Json]) -> Iterator[Content]:
    joints = [passage.get("joint", PARAGRAPH_BREAK) for passage in run]
    whole = typed("".join(joint + each["text"] for joint, each in zip(joints, run, strict=True)))
    parts, end = Cutter(whole), 0
    for joint, passage in zip(joints, run, strict=True):
        start, end = end + len(joint), end + len(joint) + len(passage["text"])
        yield parts.next(start, end)


def _is_table(passage: Json) -> bool:
    """A table's passage was any caption and a blank line, and then rows to the end."""
    if any(passage.get(key) for key in ("rows", "share", "sheet", "wide_row")):
        return True
    is_row = [line.lstrip().startswith("|") for line in passage["text"].split("\n")]
    return is_row[-1] and is_row.index(True) in (0, 2)


def _table(passage: Json) -> Content:
    wide_row = passage.get("wide_row")
    text = wide_row if wide_row and isinstance(wide_row, str) else passage["text"]
    lines = text.split("\n")
    has_caption = len(lines) > 2 and not lines[1]
    caption, lines = (lines[0], lines[2:]) if has_caption else ("", lines)
    is_headed = len(lines) > 2 and bool(typed("\n".join(lines[:2])).of_kind("rule"))
    header, lines = (lines[:2], lines[2:]) if is_headed else ([], lines)
    numbers = [*[None] * len(lines), *passage.get("rows", [])][-len(lines) :]
    rows = [
        Row(cells_in(line) if line.lstrip().startswith("|") else (), None, number, line)
        for line, number in zip(lines, numbers, strict=True)
    ]
    names = cells_in(header[0]) if header else ()
    content = Table(rows, names, caption, written_header="\n".join(header)).content_of(rows)
    return content if content.text == text else typed(text)
