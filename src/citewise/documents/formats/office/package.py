"""The parts of an Office file, which refer to each other by id."""

import posixpath
import zipfile
from typing import Any

from lxml import etree

from citewise.documents.archives import xml_in

RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"

Related = dict[str, tuple[str, str]]


def related_to(archive: zipfile.ZipFile, part: str) -> Related:
    """By id: the kind of each thing that this part refers to, and its path or outside address."""
    folder, name = posixpath.split(part)
    found = {}
    for each in root_of(archive, posixpath.join(folder, "_rels", f"{name}.rels")):
        target = each.get("Target", "")
        if ":" not in target:
            target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        found[each.get("Id")] = each.get("Type", "").rpartition("/")[2], target
    return found


def root_of(archive: zipfile.ZipFile, path: str | None) -> Any:
    return xml_in(archive.read(path)) if path in archive.NameToInfo else etree.Element("none")


def roots_of(archive: zipfile.ZipFile, related: Related, *kinds: str) -> list[Any]:
    return [root_of(archive, path) for kind, path in related.values() if kind in kinds]


def comment(text: str, author: str = "", about: str = "") -> str:
    """Marked as a comment, as it is somebody's remark and no part of the text."""
    words = " ".join(text.removeprefix(f"{author}:").split())
    on, by = f" on “{about}”" if about else "", f" by {author}" if author else ""
    return f"Comment{by}{on}: {words}" if words else ""
