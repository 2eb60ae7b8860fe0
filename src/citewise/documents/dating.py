"""A document's date, and what says so."""

from dataclasses import replace
from pathlib import PurePosixPath

from citewise.documents.document import Document
from citewise.language.dates import dates_in


def dated(document: Document, source: str) -> Document:
    """What the author wrote outranks the file's name, and that outranks its properties."""
    if document.dated_by in ("front matter", "mail header"):
        return document
    if day := day_in(PurePosixPath(source).stem.replace("_", "-")):
        return replace(document, date=day, dated_by="file name")
    return document


def day_in(text: str) -> str:
    """In ISO 8601, if it names one day beyond doubt."""
    periods = dates_in(text.lower())
    if len(periods) != 1 or not (period := periods[0]).year or period.is_unclear:
        return ""
    start, end = replace(period, bound="").days(period.year)
    return start.isoformat() if start == end else ""
