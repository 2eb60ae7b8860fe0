"""A stand-in for LangSmith that keeps the runs it is sent."""

import json
from collections import defaultdict
from contextlib import contextmanager
from email.parser import BytesParser

from tests.support.loopback import serving

API_KEY = "lsv2_pt_secret_for_tracing"
PROJECT_ID = "7c1d2b9e-3f55-4c0a-9d57-6a1f0e8b2c44"


class Traces:
    def __init__(self):
        self.runs = defaultdict(dict)
        self.bodies = []
        self.paths = []
        self.feedback = []
        self.environment = {}

    def receive(self, request):
        body = request.body()
        self.bodies.append(body)
        self.paths.append(request.path)
        if request.path == "/runs/multipart":
            head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
            for part in BytesParser().parsebytes(head + body).get_payload():
                _, run_id, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                self.runs[run_id].update({field[0]: value} if field else value)
        if request.path == "/feedback":
            self.feedback.append(body)
        if request.path.startswith("/sessions?"):
            project = {"id": PROJECT_ID, "tenant_id": PROJECT_ID, "reference_dataset_id": None}
            return request.reply(200, json.dumps([project]).encode())
        return request.reply(200)

    def finished(self, run_id):
        """The runs of one trace in the order they began, once its root has ended."""
        if not self.runs.get(run_id, {}).get("end_time"):
            return []
        runs = [run for run in list(self.runs.values()) if run.get("trace_id") == run_id]
        return sorted(runs, key=lambda run: run["dotted_order"])


@contextmanager
def receiving_traces():
    traces = Traces()
    with serving(lambda request: traces.receive(request)) as url:
        traces.environment = {
            "LANGSMITH_TRACING": "true",
            "LANGSMITH_ENDPOINT": url,
            "LANGSMITH_API_KEY": API_KEY,
        }
        yield traces
