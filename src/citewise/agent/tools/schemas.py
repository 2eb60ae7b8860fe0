"""Short schemas for the built-in tools. They are sent with every request, in place of evidence."""

from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from citewise.core.answer import Json

_SMALL_CONTEXT = 8000
# The calls are validated anyway, and a wrong one is explained.
_LEFT_OUT = {"default", "minItems", "maxItems", "minimum", "maximum"}
_SELDOM_NEEDED = {"any_of", "having", "minus", "then_by", "position", "show", "look_up_in"}


def short_schema(tool: BaseTool, context_tokens: int) -> Json:
    left_out = _LEFT_OUT | _SELDOM_NEEDED if context_tokens < _SMALL_CONTEXT else _LEFT_OUT
    return dict(_without(convert_to_openai_tool(tool), left_out))


def _without(schema: Any, keys: set[str]) -> Any:
    if not isinstance(schema, dict):
        return schema
    if "anyOf" in schema:  # Here it only ever says that the value may be null.
        schema = schema["anyOf"][0] | {k: v for k, v in schema.items() if k != "anyOf"}
    return {key: _without(value, keys) for key, value in schema.items() if key not in keys}
