"""The app that langgraph.json mounts. Its middleware also covers the platform's own routes."""

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.datastructures import Headers
from starlette.types import Scope

from citewise.core.network import LOOPBACK_HOSTS
from citewise.platform import aegra, dev_server
from citewise.server.admission import client_for
from citewise.server.guards import (
    STUDIO_ORIGINS,
    BodyLimit,
    LastingDeletion,
    RunLimit,
    SiteGuard,
)
from citewise.server.lifespan import lifespan
from citewise.server.page import add_page
from citewise.server.problems import explain_errors
from citewise.server.routes import callers, sessions
from citewise.server.routes.listed import ROUTERS
from citewise.server.shared import library

_origins = (*STUDIO_ORIGINS, *library.settings.allowed_origins)
_hosts = (*LOOPBACK_HOSTS, *library.settings.allowed_hosts)

dev_server.use_checkpointer("citewise.server.checkpointer.checkpointer")

# The platform merges these routes into its own OpenAPI page.
app = FastAPI(title="citewise", lifespan=lifespan, docs_url=None, redoc_url=None, openapi_url=None)
add_page(app)
explain_errors(app)
app.include_router(sessions.router)
for _router in ROUTERS:
    app.include_router(_router, dependencies=callers.NEEDS_A_KEY)


async def _has_unfinished_runs(scope: Scope, thread_id: str) -> bool:
    async with client_for(scope["app"], Headers(scope=scope)) as client:
        return await client.has_unfinished_runs(thread_id)


if aegra.is_the_server():
    app.add_middleware(aegra.OneTurnAtATime, is_busy=_has_unfinished_runs)
app.add_middleware(LastingDeletion)
app.add_middleware(RunLimit, limit=library.settings.max_waiting_runs)
app.add_middleware(BodyLimit)
app.add_middleware(
    CORSMiddleware,
    allow_origins=_origins,
    allow_credentials=True,
    allow_methods=["*"],
    allow_headers=["*"],
    allow_private_network=True,  # Chrome asks this before Studio may call a local address.
)
app.add_middleware(SiteGuard, hosts=_hosts, origins=_origins)
