"""A document's date, and what says so."""

import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from citewise.documents.document import Document
from citewise.language.dates import dates_in

_PDF_DATE = re.compile(rb"/(?:Mod|Creation)Date ?\(D:(\d{4})(\d\d)(\d\d)")
_OFFICE_DATE = re.compile(rb"<(?:dcterms:modified|dc:date)\b[^>]*>(\d{4})-(\d\d)-(\d\d)")


def dated(document: Document, source: str, data: bytes) -> Document:
    """What the author wrote outranks the file's name, and that outranks its properties."""
    if document.dated_by in ("front matter", "mail header"):
        return document
    if day := day_in(PurePosixPath(source).stem.replace("_", "-")):
        return replace(document, date=day, dated_by="file name")
    day = _last_saved(data)
    return replace(document, date=day, dated_by="properties") if day else document


def _last_saved(data: bytes) -> str:
    """As an Office file or a PDF records it."""
    found = _PDF_DATE.findall(data)[-1:] if data.startswith(b"%PDF") else []
    if data.startswith(b"PK"):
        with suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
            name = "meta.xml" if "meta.xml" in archive.namelist() else "docProps/core.xml"
            found = _OFFICE_DATE.findall(archive.read(name))
    return day_in(b"-".join(found[0]).decode()) if found else ""


def day_in(text: str) -> str:
    """In ISO 8601, if it names one day beyond doubt."""
    periods = dates_in(text.lower())
    if len(periods) != 1 or not (period := periods[0]).year or period.is_unclear:
        return ""
    start, end = replace(period, bound="").days(period.year)
    return start.isoformat() if start == end else ""
