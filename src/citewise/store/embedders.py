"""Which embedder a collection is read with."""

from contextlib import suppress
from itertools import chain

from citewise.core.errors import SettingsError
from citewise.core.progress import Progress
from citewise.core.settings import Settings
from citewise.migrations.embedders import legacy_settings
from citewise.models.embedder import Embedder, LocalEmbedder
from citewise.models.remote_embedder import RemoteEmbedder


class Embedders:
    def __init__(self, settings: Settings, progress: Progress) -> None:
        self._settings, self._progress = settings, progress
        self.configured = self._made_from(settings)
        self._found: dict[str, Embedder] = {}

    def that_made(self, name: str, fingerprint: str) -> Embedder:
        """The configured one, unless the same settings once meant the one with this fingerprint."""
        if fingerprint not in self._found:
            former = map(self._made_from, legacy_settings(self._settings, name))
            # The name first, as a fingerprint may take a download.
            named = (each for each in chain([self.configured], former) if each.name == name)
            matching = (each for each in named if _has(each, fingerprint))
            self._found[fingerprint] = next(matching, self.configured)
        return self._found[fingerprint]

    def _made_from(self, settings: Settings) -> Embedder:
        if settings.embedder_url is None:
            return LocalEmbedder(settings, self._progress)
        return RemoteEmbedder(settings, settings.embedder_url)


def _has(embedder: Embedder, fingerprint: str) -> bool:
    with suppress(SettingsError):  # As they stand, the settings make no embedder.
        return embedder.fingerprint == fingerprint
    return False
