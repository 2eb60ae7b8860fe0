"""The app that langgraph.json mounts. Its middleware also covers the platform's own routes."""

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from citewise.server import ask_routes, library_routes
from citewise.server.guard import LOOPBACK_HOSTS, STUDIO_ORIGINS, SiteGuard
from citewise.server.lifespan import lifespan
from citewise.server.limits import BodyLimit
from citewise.server.page import add_page
from citewise.server.problems import explain_errors
from citewise.server.shared import library

_origins = (*STUDIO_ORIGINS, *library.settings.allowed_origins)
_hosts = (*LOOPBACK_HOSTS, *library.settings.allowed_hosts)

app = FastAPI(title="citewise", lifespan=lifespan, docs_url=None, redoc_url=None, openapi_url=None)
add_page(app)
explain_errors(app)
app.include_router(ask_routes.router)
app.include_router(library_routes.router)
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
