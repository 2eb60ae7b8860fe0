"""The versions of the models that citewise chooses itself.

A publisher may change a model at any time. That would change the scores, and a new install could
no longer use an index that another machine has made.
"""

from typing import NamedTuple

from citewise.core.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, FAST_EMBEDDER


class Pin(NamedTuple):
    revision: str = "main"
    weights_sha256: str | None = None


_PINS = {
    DEFAULT_EMBEDDER: Pin(
        "44399559930365213510b1ee2eb15ded83374f0e",
        "dcb6431bfa6e817fe100a2b0521360cec3383963b03fa966b685de18ca310d31",
    ),
    FAST_EMBEDDER: Pin(
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    ),
    DEFAULT_RERANKER: Pin(
        "1427fd652930e4ba29e8149678df786c240d8825",
        "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    ),
    # Collections that 0.1 made are still read with it.
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
}


def pin_of(name: str) -> Pin:
    return _PINS.get(name, Pin())


def config_url(name: str, endpoint: str) -> str:
    """A small file of the model, to try whether it can be downloaded."""
    return f"{endpoint.rstrip('/')}/{name}/resolve/{pin_of(name).revision}/config.json"
