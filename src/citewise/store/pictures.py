"""Figures' pictures. They lie in the collection, so they go wherever their passages do."""

import base64
from collections.abc import Mapping
from itertools import islice

from citewise.core.passage import Entry, point_id
from citewise.store.collection import VERSION, Collection, bare_point
from citewise.store.engine import KIND, all_of, among

_PER_REQUEST = 16


class Pictures:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def add(self, entry: Entry, pictures: Mapping[int, bytes]) -> None:
        owner = {"document": entry.id, "version": entry.version}
        points = (
            bare_point(
                point_id("picture", entry.version, number),
                "picture",
                {"metadata": owner, "number": number, "content": base64.b64encode(data).decode()},
            )
            for number, data in pictures.items()
        )
        while batch := list(islice(points, _PER_REQUEST)):
            self._collection.upsert(batch)

    def get(self, entry: Entry, number: int) -> bytes | None:
        found = self._collection.payloads([point_id("picture", entry.version, number)])
        return base64.b64decode(found[0]["content"]) if found else None

    def all_of(self, entry: Entry) -> dict[int, bytes]:
        where = all_of(among(KIND, ["picture"]), among(VERSION, [entry.version or ""]))
        payloads = (p["payload"] for p in self._collection.scroll(where, page_size=_PER_REQUEST))
        return {each["number"]: base64.b64decode(each["content"]) for each in payloads}
