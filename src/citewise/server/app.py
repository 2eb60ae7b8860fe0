"""The app that langgraph.json mounts. Its middleware also covers the platform's own routes."""

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewise.answer import Failure, Passage
from citewise.errors import CitewiseError, UsageError
from citewise.server.guard import LOOPBACK_HOSTS, STUDIO_ORIGINS, SiteGuard
from citewise.server.lifespan import lifespan
from citewise.server.shared import library

_origins = (*STUDIO_ORIGINS, *library.settings.allowed_origins)
_hosts = (*LOOPBACK_HOSTS, *library.settings.allowed_hosts)

app = FastAPI(title="citewise", lifespan=lifespan, docs_url=None, redoc_url=None, openapi_url=None)
app.add_middleware(
    CORSMiddleware,
    allow_origins=_origins,
    allow_credentials=True,
    allow_methods=["*"],
    allow_headers=["*"],
    allow_private_network=True,  # Chrome asks this before Studio may call a local address.
)
app.add_middleware(SiteGuard, hosts=_hosts, origins=_origins)


class SearchRequest(BaseModel):
    query: str
    limit: int = 5


class SearchReply(BaseModel):
    passages: list[Passage]


@app.post("/search")
def search(request: SearchRequest) -> SearchReply:
    """The passages that best answer the query, best first."""
    return SearchReply(passages=library.search(request.query, request.limit))


@app.exception_handler(CitewiseError)
async def explain(request: Request, error: CitewiseError) -> JSONResponse:
    status = 400 if isinstance(error, UsageError) else 503
    return JSONResponse({"error": Failure.of(error).model_dump()}, status)
