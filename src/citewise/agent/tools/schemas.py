"""Short schemas for the built-in tools. They are sent with every request, in place of evidence."""

from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from citewise.core.answer import Json

# The calls are validated anyway, and a wrong one is explained.
_LEFT_OUT = {"default", "minItems", "maxItems", "minimum", "maximum", "maxLength"}


def short_schema(tool: BaseTool) -> Json:
    return dict(_without(convert_to_openai_tool(tool), _LEFT_OUT))


def _without(schema: Any, keys: set[str]) -> Any:
    if not isinstance(schema, dict):
        return schema
    if "anyOf" in schema:  # Here it only ever says that the value may be null.
        schema = schema["anyOf"][0] | {k: v for k, v in schema.items() if k != "anyOf"}
    return {key: _without(value, keys) for key, value in schema.items() if key not in keys}
