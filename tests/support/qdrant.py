"""A stand-in for a Qdrant server: its REST API over qdrant-client's local mode.

Requests are parsed with the models generated from Qdrant's OpenAPI description. As a strict
server does, it refuses a filter on a field without an index, and a body over 32 MB.
"""

import json
import re
import threading
import warnings
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
from qdrant_client import QdrantClient, models

from tests.support.loopback import serving

MAX_REQUEST_BYTES = 32 * 2**20


class StandIn:
    def __init__(self):
        self.engine, self.lock = QdrantClient(":memory:"), threading.Lock()
        self.requests, self.indexed, self.faults = [], set(), []
        self.url, self.version, self.counts_exactly, self.headers = "", "1.19.0", True, {}

    def respond(self, request):
        raw, address = request.body(), urlsplit(request.path)
        path, self.headers = unquote(address.path).removeprefix("/behind-a-proxy"), request.headers
        if path in ("", "/"):
            return request.reply(200, json.dumps({"title": "q", "version": self.version}).encode())
        if path.endswith("/count") and not self.counts_exactly:
            return request.reply(400, b'{"status": {"error": "Exact search disabled!"}}')
        name, route = re.fullmatch(r"/collections/?([^/]*)(.*)", path).groups()
        with self.lock, warnings.catch_warnings(action="ignore"):
            body = json.loads(raw or "{}")
            self.requests.append((f"{request.command} {route}", address.query, body))
            filtered = set(re.findall(r'"key": ?"([\w.]+)"', raw.decode()))
            if self.faults:
                return request.reply(
                    self.faults.pop(0), b'{"status": {"error": "why"}}', headers={"Retry-After": 0}
                )
            if len(raw) > MAX_REQUEST_BYTES or filtered - self.indexed:
                return request.reply(400, b'{"status": {"error": "strict mode"}}')
            try:
                result = self._carry_out(request.command, name, route, body)
            except KeyError:
                return request.reply(404, b'{"status": {"error": "No point with that id"}}')
        reply = {"result": to_jsonable_python(result), "status": "ok", "time": 0}
        return request.reply(200, json.dumps(reply).encode())

    def _carry_out(self, method, name, route, body):
        engine = self.engine

        def parsed(kind):
            return TypeAdapter(kind).validate_python(body)

        def create():
            asked = parsed(models.CreateCollection)
            return engine.create_collection(name, asked.vectors, asked.sparse_vectors)

        def index():
            self.indexed.add(parsed(models.CreateFieldIndex).field_name)
            return {"status": "completed"}

        def query():
            q = parsed(models.QueryRequest)
            return engine.query_points(name, q.query, q.using, query_filter=q.filter, limit=q.limit)

        def scroll():
            q = parsed(models.ScrollRequest)
            found = engine.scroll(
                name, q.filter, q.limit, offset=q.offset, with_vectors=q.with_vector
            )
            return dict(zip(("points", "next_page_offset"), found, strict=True))

        def facet():
            q = parsed(models.FacetRequest)
            return engine.facet(name, q.key, q.filter, q.limit)

        vector = route.removeprefix("/vectors/")
        return {
            "GET ": lambda: engine.get_collection(name) if name else engine.get_collections(),
            "PUT ": create,
            "GET /exists": lambda: {"exists": engine.collection_exists(name)},
            "PUT /index": index,
            "PATCH ": lambda: bool(parsed(models.UpdateCollection)),
            "PUT /points": lambda: engine.upsert(name, parsed(models.PointsList).points),
            "POST /points": lambda: engine.retrieve(name, parsed(models.PointRequest).ids),
            "POST /points/query": query,
            "POST /points/scroll": scroll,
            "POST /facet": facet,
            "POST /points/count": lambda: engine.count(name, parsed(models.CountRequest).filter),
            "POST /points/delete": lambda: engine.delete(name, parsed(models.PointsSelector)),
            "POST /points/batch": lambda: engine.batch_update_points(
                name, parsed(models.UpdateOperations).operations
            ),
            "PUT /points/vectors": lambda: engine.update_vectors(
                name, parsed(models.UpdateVectors).points
            ),
            f"PUT /vectors/{vector}": lambda: engine.create_vector_name(
                name, vector, parsed(models.VectorNameConfig)
            ),
            f"DELETE /vectors/{vector}": lambda: engine.delete_vector_name(name, vector),
        }[f"{method} {route}"]()


@contextmanager
def qdrant_stand_in():
    server = StandIn()
    with serving(lambda request: server.respond(request)) as server.url:
        yield server
