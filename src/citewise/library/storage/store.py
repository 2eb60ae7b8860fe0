"""Everything that is kept for one collection."""

from pathlib import Path

from citewise.library.storage.catalogue import Catalogue
from citewise.library.storage.collection import Collection
from citewise.library.storage.originals import Originals
from citewise.library.storage.passages import Passages


class Store:
    def __init__(self, collection: Collection, home: Path) -> None:
        self.collection = collection
        self.catalogue = Catalogue(collection)
        self.passages = Passages(collection)
        self.originals = Originals(home, collection.name)
