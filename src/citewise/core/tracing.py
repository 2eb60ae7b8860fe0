"""Whether questions and passages are sent to LangSmith: only if the user has switched that on."""

import logging
import os
import sys
from collections.abc import Mapping
from functools import cache

from citewise.core.settings import without_secrets

logger = logging.getLogger(__name__)

SWITCHES = (
    "LANGSMITH_TRACING",
    "LANGSMITH_TRACING_V2",
    "LANGCHAIN_TRACING",
    "LANGCHAIN_TRACING_V2",
)


def says_off(value: str | None) -> bool:
    """LangSmith takes nothing but "true" for on."""
    return (value or "").strip() not in ("", "true")


def is_switched_on(*sources: Mapping[str, str | None]) -> bool:
    values = [source.get(name) for source in sources for name in SWITCHES]
    return "true" in values and not any(map(says_off, values))


def let_off_win() -> None:
    """LangSmith reads its switches in a fixed order, so a stray one could outrank the user's."""
    if any(says_off(os.environ.get(name)) for name in SWITCHES):
        switch_off()


def switch_off() -> None:
    os.environ.update({name: "false" for name in SWITCHES if name in os.environ})
    forget_environment()


def forget_environment() -> None:
    """LangSmith remembers the variables that it has read."""
    if utils := sys.modules.get("langsmith.utils"):
        utils.get_env_var.cache_clear()
        utils.get_tracer_project.cache_clear()


def destination() -> str | None:
    """Where traces go, in a sentence; None while tracing is off."""
    from langsmith import utils  # It takes a moment, and a command has not yet begun its work.

    if utils.tracing_is_enabled() is not True:
        return None
    address = without_secrets(utils.get_api_url(None))
    project = utils.get_tracer_project()
    return f"Tracing is on: questions and passages are sent to {address}, project “{project}”."


def announce() -> None:
    if sentence := destination():
        _warn_once(sentence)


@cache
def _warn_once(sentence: str) -> None:
    logger.warning("%s", sentence)
