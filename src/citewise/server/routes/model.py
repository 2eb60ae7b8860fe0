"""Choose the chat model from the web page. It is tried, saved, and used with no restart."""

import asyncio
import os

from fastapi import APIRouter
from pydantic import BaseModel, Field, SecretStr

from citewise.core.access import acting
from citewise.core.answer import Json
from citewise.core.errors import ChatError, SettingsError, UsageError
from citewise.core.messages import Notice, notice
from citewise.core.settings import (
    Settings,
    check_can_save,
    revealed,
    save_settings,
    variable_name,
    without_secrets,
)
from citewise.models.providers import PROVIDERS, provider_at
from citewise.server.shared import library

router = APIRouter(tags=["Chat model"])

_ONE_AT_A_TIME = asyncio.Lock()


class Preset(BaseModel):
    url: str
    model: str | None


class ModelInUse(BaseModel):
    model: str | None
    url: str = Field(description="Empty unless the model is on a server.")
    has_key: bool = Field(description="The key itself is never given out.")
    is_fixed: bool = Field(description="The environment sets it, so it cannot be changed here.")
    presets: dict[str, Preset]
    notices: list[Notice] = Field(default=[], description="What trying it showed.")
    messages: list[str] = Field(default=[], description="The same, in English.")


class NewModel(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000)
    model: str = Field(min_length=1, max_length=200)
    key: SecretStr | None = Field(
        default=None, description="Without one, the same address keeps its own."
    )


@router.get("/model")
def model_in_use() -> ModelInUse:
    """For an owner."""
    acting.get().check_is_owner()
    settings = library.settings
    return ModelInUse(
        model=settings.model or (settings.local_model.name if settings.local_model else None),
        url=without_secrets(settings.openai_base_url) if settings.model else "",
        has_key=bool(settings.model and settings.openai_api_key),
        is_fixed=_is_fixed(),
        presets={name: Preset(url=each.url, model=each.model) for name, each in PROVIDERS.items()},
    )


@router.put("/model")
async def set_model(body: NewModel) -> ModelInUse:
    """Try a model with made-up questions, and answer with it from now on."""
    await asyncio.to_thread(_check_can_change)
    told: list[Notice] = []
    async with _ONE_AT_A_TIME:
        now, url = library.settings, body.url.strip().rstrip("/")
        is_same = now.model and url == now.openai_base_url.rstrip("/")
        key = revealed(body.key) or (revealed(now.openai_api_key) if is_same else None)
        chosen: Json = {"model": body.model.strip(), "openai_base_url": url, "openai_api_key": key}
        chosen["thinking"] = bool(provider_at(url).domains)  # On a laptop, it takes minutes.
        try:
            # In a thread, as the dev server forbids the blocking calls of a first connection.
            chosen |= await asyncio.to_thread(_try, chosen, told)
        except (ChatError, SettingsError) as error:
            raise UsageError(error.notice) from None
        await asyncio.to_thread(_use, chosen)
    news = {"notices": told, "messages": [each.text() for each in told]}
    return model_in_use().model_copy(update=news)


@router.delete("/model")
async def remove_model() -> ModelInUse:
    """Go back to quoting, and forget the key."""
    await asyncio.to_thread(_check_can_change)
    async with _ONE_AT_A_TIME:
        await asyncio.to_thread(_use, {"model": None})
    return model_in_use()


def _is_fixed() -> bool:
    return any(os.environ.get(variable_name(field)) for field in ("model", "local_model"))


def _check_can_change() -> None:
    acting.get().check_is_owner()
    if _is_fixed():
        raise UsageError(notice("model_set_elsewhere"))
    check_can_save()


def _try(chosen: Json, told: list[Notice]) -> Json:
    from citewise.agent.model_setup import tried  # openai is slow to import.

    return asyncio.run(tried(Settings(**chosen), told.append))


def _use(chosen: Json) -> None:
    save_settings(chosen | {"hf_endpoint": library.settings.hf_endpoint})
    library.settings = Settings()
