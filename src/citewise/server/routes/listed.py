"""The routes that only an admitted caller may use."""

from citewise.server.routes import (
    ask,
    backup,
    callers,
    desk,
    documents,
    files,
    grid,
    model,
    openai,
    owner,
    reading,
)

_MODULES = (ask, callers, documents, reading, files, grid, backup, model, openai, desk, owner)
ROUTERS = [module.router for module in _MODULES]
