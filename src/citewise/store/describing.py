"""Have a chat model that can see describe a document's pictures, if the user asked for that."""

import asyncio
import base64
from dataclasses import replace

from langchain_core.messages import HumanMessage

from citewise.core.errors import ChatError, SettingsError
from citewise.core.messages import notice
from citewise.core.settings import Settings
from citewise.documents.document import Document, Figure, media_type
from citewise.models.completions import get_reply, named_model

_REQUEST = (
    "Describe this picture in two or three plain sentences, for someone who will search for it. "
    "Use the language of its caption, which is: "
)
_LONGEST = 600


def with_descriptions(document: Document, settings: Settings) -> Document:
    """After a failure, the other pictures are not tried, and a warning says why."""
    if not settings.describe_pictures:
        return document
    if not settings.model:
        raise SettingsError(
            "CITEWISE_DESCRIBE_PICTURES needs a chat model that can see. Set CITEWISE_MODEL."
        )
    parts = list(document.parts)
    try:
        for index, part in enumerate(parts):
            if isinstance(part, Figure) and part.number:
                parts[index] = replace(part, description=asyncio.run(_described(part, settings)))
    except ChatError as error:
        warning = notice("pictures_undescribed", error.notice)
        return replace(document, parts=parts, warnings=[*document.warnings, warning])
    return replace(document, parts=parts)


async def _described(figure: Figure, settings: Settings) -> str:
    address = (
        f"data:{media_type(figure.picture)};base64,{base64.b64encode(figure.picture).decode()}"
    )
    request = HumanMessage(
        [
            {"type": "text", "text": _REQUEST + figure.text},
            {"type": "image_url", "image_url": {"url": address}},
        ]
    )
    reply = await get_reply(named_model(settings).model, [request], settings)
    return " ".join(reply.text.split())[:_LONGEST]
