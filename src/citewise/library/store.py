"""Everything that is kept for one collection."""

from pathlib import Path

from citewise.library.catalogue import Catalogue
from citewise.library.collection import Collection
from citewise.library.originals import Originals
from citewise.library.passages import Passages


class Store:
    def __init__(self, collection: Collection, home: Path) -> None:
        self.collection = collection
        self.catalogue = Catalogue(collection)
        self.passages = Passages(collection)
        self.originals = Originals(home, collection.name)
