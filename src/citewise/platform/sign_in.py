"""LangSmith's own sign-in. A deployment that has auth handlers loses it, unless they ask for it."""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from starlette.authentication import AuthenticationError
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection

from citewise.platform import hook

# What it reads. A route that calls the server again passes these on.
HEADERS = ("authorization", "x-api-key", "x-tenant-id", "x-service-key", "x-user-id", "cookie")


def is_offered() -> bool:
    """LangSmith sets this for the deployments that it runs."""
    return os.environ.get("LANGGRAPH_AUTH_TYPE") == "langsmith"


def is_an_image() -> bool:
    """The platform's production server, to which no caller is known to be local."""
    is_dev = os.environ.get("LANGSMITH_LANGGRAPH_API_VARIANT") == "local_dev"
    return "LANGSERVE_GRAPHS" in os.environ and not is_dev


async def signed_in(headers: Mapping[str, str]) -> str | None:
    """The id of the workspace's member who sent these headers, if one did."""
    raw = Headers({name: headers[name] for name in HEADERS if name in headers}).raw
    try:
        _, user = await backend().authenticate(HTTPConnection({"type": "http", "headers": raw}))
    except AuthenticationError:
        return None
    return str(user.identity)


@cache
def backend() -> Any:
    return hook("langgraph_api.auth.langsmith.backend", "LangsmithAuthBackend")()
