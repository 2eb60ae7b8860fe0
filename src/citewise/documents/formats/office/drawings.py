"""Charts and equations, which Word and PowerPoint keep in the same form."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from lxml import etree
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from citewise.documents.formats.office.number_formats import shown

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# How each construct is written on one line, from its named parts.
_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "nary": "{sign}_{sub}^{sup} {e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim}",
}


def chart_rows(chart: Any) -> list[list[str]]:
    """Its title, then a row for each category with a column for each series, for any chart type."""
    titles = ("".join(t.text or "" for t in each.iter("{*}t")) for each in chart.iter("{*}title"))
    title = " · ".join(filter(None, titles))  # Those of the axes often hold the unit.
    names, values = [""], []
    labels: dict[int, str] = {}
    for series in chart.iter("{*}ser"):
        names.append(" ".join(_points(series, "tx").values()) or series.findtext("{*}tx/{*}v", ""))
        values.append(_points(series, "val") or _points(series, "yVal"))
        labels = (_points(series, "cat") or _points(series, "xVal")) | labels
    places = sorted({place for each in values for place in each})
    rows = [[labels.get(at, str(at + 1)), *(each.get(at, "") for each in values)] for at in places]
    return [[title], names, *rows] if title else [names, *rows]


def _points(series: Any, name: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for holder in series.iterfind(f"{{*}}{name}"):
        form = holder.findtext(".//{*}formatCode", "General")
        for point in holder.iter("{*}pt"):
            text = point.findtext("{*}v", "")
            with suppress(ValueError, OverflowError):
                if point.getparent().tag.endswith(("numCache", "numLit")):
                    text = shown(
                        from_excel(float(text)) if is_date_format(form) else float(text), form
                    )
            found.setdefault(int(point.get("idx", 0)), text)
    return found


def equation_text(element: Any) -> str:
    name = etree.QName(element).localname
    if name == "t":
        return str(element.text or "")
    if name.endswith("Pr"):
        return ""
    if name == "d":
        inside = ", ".join(map(equation_text, element.iterfind(f"{_MATH}e")))
        return f"{_mark(element, 'begChr', '(')}{inside}{_mark(element, 'endChr', ')')}"
    if name in _FORMS:
        parts = {
            etree.QName(child).localname: _bracketed(equation_text(child)) for child in element
        }
        text = _FORMS[name].format_map(defaultdict(str, parts, sign=_mark(element, "chr", "∫")))
        return text.replace("_^ ", " ")
    return ("; " if name in ("eqArr", "m", "mr") else "").join(
        filter(None, map(equation_text, element))
    )


def _mark(element: Any, name: str, usual: str) -> str:
    found = element.find(f"*/{_MATH}{name}")
    return usual if found is None else str(found.get(f"{_MATH}val", ""))


def _bracketed(text: str) -> str:
    is_one_term = text.replace(".", "").isalnum() or (
        text.startswith("(") and text.find(")") == len(text) - 1
    )
    return text if is_one_term or not text else f"({text})"
