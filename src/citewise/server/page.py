"""The web page. Its files hold no data, so they need no key."""

from contextlib import suppress
from pathlib import Path

from fastapi import FastAPI, Response

from citewise.core.errors import NotFoundError, StoreError
from citewise.server.shared import library

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    file.name: (file.read_bytes(), _TYPES[file.suffix])
    for file in Path(__file__).with_name("web").rglob("*")
    if file.suffix in _TYPES
}
# A second line of defence: even if text became markup, it could run and fetch nothing.
_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'none'; object-src 'none'; frame-ancestors {}"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def add_page(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    def page() -> Response:
        origins = []
        with suppress(StoreError):  # The page can still say what is wrong.
            origins = library.desk.get().origins
        return _served("index.html", origins)

    @app.get("/web/{name}", include_in_schema=False)
    async def page_file(name: str) -> Response:
        if name not in _FILES:
            raise NotFoundError("The page has no such file.")
        return _served(name, [])


def _served(name: str, framed_by: list[str]) -> Response:
    content, media_type = _FILES[name]
    policy = _POLICY.format(" ".join(framed_by) or "'none'")
    return Response(
        content, media_type=media_type, headers=_HEADERS | {"Content-Security-Policy": policy}
    )
