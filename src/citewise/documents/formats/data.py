"""JSON, XML and notebooks. Records of one shape become a table, and the rest lists of fields."""

import json
from collections.abc import Iterator
from typing import Any

from lxml import etree

from citewise.core.errors import UnreadableFileError
from citewise.core.messages import notice
from citewise.documents.archives import xml_in
from citewise.documents.decoding import decode
from citewise.documents.document import Block, Document, Figure, Heading, Part, Row, Table
from citewise.documents.figures import embedded_picture
from citewise.documents.formats import code, markdown, slack
from citewise.language.language import well_formed

_DEEPEST = 40
_LONGEST_CELL = 300
_MOST_COLUMNS = 60
_LONGEST_OUTPUT = 2000
_NAMING_FIELDS = ("name", "title", "id", "名称", "标题")


def read_json(data: bytes) -> Document:
    """Numbers stay as they are written. With comments or a slip in it, it is read as a listing."""
    text = decode(data)
    for documents in ([text], list(filter(str.strip, text.split("\n")))):
        try:
            values = [json.loads(each, parse_float=str, parse_int=str) for each in documents]
            if len(values) == 1 and slack.is_a_channel(values[0]):
                return slack.read(values[0])
            return Document(list(_parts(values[0] if len(values) == 1 else values, 0)))
        except (ValueError, RecursionError):
            continue
    return Document(code.listings(text))


def read_xml(data: bytes) -> Document:
    try:
        return Document(list(_parts(_value_of(xml_in(data.lstrip())), 0)))
    except etree.XMLSyntaxError:
        return code.read(data)


def read_notebook(data: bytes) -> Document:
    try:
        cells = json.loads(decode(data))["cells"]
    except (ValueError, LookupError, TypeError):
        raise UnreadableFileError(notice("file_old_notebook").then(notice("save_again"))) from None
    parts, is_cut = list[Part](), False
    for cell in cells:
        source = "".join(cell.get("source", ""))
        is_prose = cell.get("cell_type") == "markdown"
        parts += markdown.from_text(source).parts if is_prose else code.listings(source)
        for output in cell.get("outputs", []):
            printed = output.get("text") or output.get("data", {}).get("text/plain", "")
            parts += code.listings("".join(printed)[:_LONGEST_OUTPUT])
            is_cut |= len("".join(printed)) > _LONGEST_OUTPUT
            if drawn := "".join(output.get("data", {}).get("image/png", "")):
                parts.append(Figure("", picture=embedded_picture(f"data:image/png;base64,{drawn}")))
    cut = notice("output_cut", f"{_LONGEST_OUTPUT:,}")
    return Document(parts, warnings=[cut] if is_cut else [])


def _value_of(element: Any) -> Any:
    """As JSON would have it. Text with markup inside it is just text."""
    children = [child for child in element if isinstance(child.tag, str)]
    fields: dict[str, Any] = {etree.QName(k).localname: v for k, v in element.attrib.items()}
    if not children or any(
        (text or "").strip() for text in (element.text, *(c.tail for c in children))
    ):
        text = " ".join("".join(element.itertext()).split())
        return fields | {"text": text} if fields else text
    grouped: dict[str, list[Any]] = {}
    for child in children:
        grouped.setdefault(etree.QName(child).localname, []).append(_value_of(child))
    return fields | {name: found if found[1:] else found[0] for name, found in grouped.items()}


def _parts(value: Any, depth: int) -> Iterator[Part]:
    if _is_plain(value) or depth > _DEEPEST:
        yield Block(_as_text(value))
    elif isinstance(value, dict):
        plain = [
            f"- {name}: {_as_text(v)}" for name, v in value.items() if _is_plain(v) and v != ""
        ]
        yield from [Block("\n".join(plain))] if plain else []
        for name, inner in value.items():
            if not _is_plain(inner):
                yield from (Heading(name, depth + 2), *_parts(inner, depth + 1))
    elif table := _as_table(value):
        yield table
    else:
        for item in value:
            names = (item.get(field) for field in _NAMING_FIELDS) if isinstance(item, dict) else ()
            name = next((each for each in names if isinstance(each, str)), "")
            yield from (Heading(name, depth + 2), *_parts(item, depth + 1))


def _as_table(items: list[Any]) -> Table | None:
    if len(items) < 2 or not all(isinstance(item, dict) for item in items):
        return None
    records = [dict(_fields(item, "", 0)) for item in items]
    names = list(dict.fromkeys(name for record in records for name in record))
    is_flat = all(
        _is_plain(v) and len(_as_text(v)) <= _LONGEST_CELL for r in records for v in r.values()
    )
    if not is_flat or not 1 < len(names) <= _MOST_COLUMNS:
        return None
    rows = ([" ".join(_as_text(record.get(name)).split()) for name in names] for record in records)
    return Table([Row(row) for row in rows], [" ".join(name.split()) for name in names])


def _fields(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from _fields(value, f"{prefix}{name}.", depth + 1)
        else:
            yield prefix + name, value


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    text = (
        value
        if isinstance(value, str)
        else ""
        if value is None
        else json.dumps(value, ensure_ascii=False)
    )
    return well_formed(text)
