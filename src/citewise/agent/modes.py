"""The one place where a strategy is chosen."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from citewise.agent.model_mode.strategy import ModelMode
from citewise.agent.quote_mode.strategy import QuoteMode
from citewise.agent.strategy import CannotHelpError, Strategy
from citewise.agent.turn import Turn

Result = TypeVar("Result")


async def in_best_mode(turn: Turn, step: Callable[[Strategy], Awaitable[Result]]) -> Result:
    """Do a step in model mode, or in quote mode if there is no model or it cannot help."""
    if chat := turn.parts.chat:
        for model in (chat.writer, chat.judge) if turn.budget.llm_calls else ():
            await asyncio.to_thread(model.learn_size)
        with suppress(CannotHelpError):
            return await step(ModelMode(turn, chat))
    return await step(QuoteMode(turn))
