"""The web page. Its files hold no data, so they need no key."""

from pathlib import Path

from fastapi import FastAPI, Response

from citewise.core.errors import NotFoundError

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
_HEADERS = {
    # A second line of defence: even if text became markup, it could run and fetch nothing.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; object-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def add_page(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return await page_file("index.html")

    @app.get("/web/{name}", include_in_schema=False)
    async def page_file(name: str) -> Response:
        if name not in _FILES:
            raise NotFoundError("The page has no such file.")
        content, media_type = _FILES[name]
        return Response(content, media_type=media_type, headers=_HEADERS)
