"""Everything that is kept for one collection."""

import os
from pathlib import Path

from citewise.library.storage.catalogue import Catalogue
from citewise.library.storage.collection import Collection
from citewise.library.storage.originals import Originals
from citewise.library.storage.passages import Passages
from citewise.library.storage.records import Entry


class Store:
    def __init__(self, collection: Collection, home: Path) -> None:
        self.collection = collection
        self.catalogue = Catalogue(collection)
        self.passages = Passages(collection)
        self.originals = Originals(home, collection.name)

    def staleness(self, entry: Entry) -> str:
        """Why the indexed text may not be the file's, if it may not."""
        if entry.error:
            return (
                f"The latest version of {entry.source} could not be read. This is its earlier text."
            )
        # With a Qdrant server, the file may be on whichever machine ingested it.
        is_local = not entry.uploaded and self.collection.is_embedded
        if is_local and not os.path.exists(Path(entry.root, entry.source)):  # noqa: PTH110
            return (
                f"{entry.source} is no longer where it was on disk. "
                "This is its text as it was indexed."
            )
        return ""
