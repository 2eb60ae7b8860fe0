from contextlib import contextmanager

import pytest

from citewise import Settings, connect
from citewise.core.access import Caller, acting_for
from citewise.team.restricting import restrict
from tests.support.fakes import fake_library
from tests.support.paths import write

PAY = "# Pay\n\n## Bands\n\nA director earns ninety crowns a year, paid monthly in arrears."
HOURS = "# Hours\n\n## Opening\n\nThe yard opens at seven.\n\n## Closing\n\nIt shuts at dusk."


class Desk:
    """A library with hr/pay.md, which only the group hr may read, and hours.md."""

    def __init__(self, library, client, docs):
        self.library, self.client, self.docs = library, client, docs

    def ingest(self):
        return self.library.ingest(self.docs)

    def seen_by(self, *groups):
        with self.acting(*groups):
            return {each.source for each in self.library.documents()}

    @staticmethod
    @contextmanager
    def acting(*groups, role="reader"):
        with acting_for(Caller("someone", role, frozenset(groups))):
            yield


@pytest.fixture
def desk(home, docs):
    write(docs / "hr/pay.md", PAY)
    write(docs / "hours.md", HOURS)
    with fake_library(Settings(home=home)) as library, connect(library=library) as client:
        library.ingest(docs)
        restrict(library.store(), "hr", ["hr"])
        yield Desk(library, client, docs)
