"""Workarounds for LangGraph's servers and Aegra. Each fails at start if what it hooks has gone."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from citewise.core.errors import ServerError


def hook(module: str, name: str) -> Any:
    """A private part of the platform, such as "Threads.delete"."""
    try:
        return pkgutil.resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError):
        raise missing_hook(f"{module}.{name}") from None


def missing_hook(name: str) -> ServerError:
    return ServerError(
        f"This release of LangGraph has changed {name}, which citewise needs to keep your "
        "conversations safe. Install the versions in constraints.txt, or upgrade citewise."
    )


def route_of(scope: Mapping[str, Any]) -> str:
    """A request's path without any MOUNT_PREFIX, which the platform leaves in it."""
    path, root = str(scope["path"]), scope.get("root_path", "")
    return path.removeprefix(root) if path.startswith(f"{root}/") else path
