"""Load the models on another core while a command's own modules are imported."""

import threading

from citewise.client.discovery import find_server
from citewise.progress import LoggedProgress
from citewise.settings import Settings


def load_models_ahead(url: str | None) -> None:
    settings = Settings()
    if url is None and find_server(settings.home) is None:
        from citewise.models.encoder import Encoder

        names = [] if settings.embedder_url else [settings.embedder]
        names += [] if settings.reranker_url else [settings.reranker]

        def load() -> None:
            for name in names:
                Encoder(name, settings, LoggedProgress()).load_ahead()

        threading.Thread(target=load).start()
