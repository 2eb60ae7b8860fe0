"""Text from outside the library, as passages that can be graded, quoted and checked."""

import hashlib
from typing import Literal

from citewise.documents.chunking import chunk
from citewise.documents.document import Block, Document
from citewise.library.storage.records import StoredPassage
from citewise.text.questions import well_formed
from citewise.text.tokens import estimate_tokens

_PASSAGE_TOKENS = 250


def as_passages(
    kind: Literal["web", "tool"], source: str, title: str, text: str
) -> list[StoredPassage]:
    text, title = well_formed(text), well_formed(title)
    revision = hashlib.sha256(text.encode("utf-8")).hexdigest()
    pieces = chunk(Document([Block(text)], title), estimate_tokens, _PASSAGE_TOKENS)
    return [
        StoredPassage(
            kind=kind,
            document=source,
            version=f"{source} {title} {revision}",
            position=position,
            source=source,
            revision=revision,
            title=title or source,
            headings=[title] if title else [],
            label=piece.label,
            text=piece.text,
        )
        for position, piece in enumerate(pieces)
    ]
