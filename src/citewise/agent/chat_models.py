"""The chat models of one graph: the one that writes, and the one that judges."""

import time
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

from citewise.models.providers import context_tokens
from citewise.settings import Settings, for_the_judge

_ASK_AGAIN_SECONDS = 300  # A local server may be restarted with another size.


@dataclass
class ChatModel:
    model: BaseChatModel
    settings: Settings
    context_tokens: int = 0  # Set by `learn_size`.
    _asked_at: float = 0

    def learn_size(self) -> None:
        if not self.context_tokens or time.monotonic() > self._asked_at + _ASK_AGAIN_SECONDS:
            self.context_tokens, self._asked_at = context_tokens(self.settings), time.monotonic()


@dataclass(frozen=True)
class ChatModels:
    writer: ChatModel
    judge: ChatModel


def chat_models(settings: Settings, given: BaseChatModel | None) -> ChatModels | None:
    if given is not None:  # It is not at the address in the settings.
        writer = ChatModel(given, settings.model_copy(update={"model": None}))
    elif settings.model:
        writer = _named(settings, settings.model)
    else:
        return None
    name = settings.judge_model
    return ChatModels(writer, _named(for_the_judge(settings), name) if name else writer)


def _named(settings: Settings, name: str) -> ChatModel:
    from citewise.models.chat import make_chat_model  # openai is slow to import.

    return ChatModel(make_chat_model(settings, name), settings)
