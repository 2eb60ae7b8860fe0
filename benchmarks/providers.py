"""Play providers' recorded replies to the agent, and see whether each comes through as recorded.

python benchmarks/providers.py FOLDER   (docs/quality.md gives the format and the sources)
"""

import argparse
import asyncio
import json
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from langchain_core.tools import StructuredTool
from sets import Json

from citewise import Library, Settings, build_graph
from citewise.agent.context import Context

STOP = {"error": {"message": "The recording ends here."}}


def as_events(reply: Json) -> str:
    """citewise always streams, and some replies were recorded whole."""
    events: list[Json] = []
    if reply.get("object") == "response":
        for at, item in enumerate(reply["output"]):
            place = {"output_index": at, "item_id": item.get("id")}
            begun = item | {"arguments": ""} if "arguments" in item else item
            events.append({"type": "response.output_item.added", "item": begun, **place})
            if "arguments" in item:
                kind = "response.function_call_arguments.delta"
                events.append({"type": kind, "delta": item["arguments"], **place})
            events.append({"type": "response.output_item.done", "item": item, **place})
        events.append({"type": "response.completed", "response": reply})
    else:
        [choice] = reply["choices"]
        calls = [
            {**c, "index": at} for at, c in enumerate(choice["message"].get("tool_calls") or [])
        ]
        delta = {"index": 0, "delta": choice["message"] | {"tool_calls": calls or None}}
        events.append(reply | {"choices": [delta | {"finish_reason": choice["finish_reason"]}]})
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"


class Player(ThreadingHTTPServer):
    """It gives the recorded reply to a first request, and refuses any that follows from it."""

    recording: Json
    requests: list[Json]


class Handler(BaseHTTPRequestHandler):
    server: Player

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        recording, requests = self.server.recording, self.server.requests
        is_first = not requests or request == requests[0]
        requests.append(request)
        status, kind, body = (recording[name] for name in ("status", "content_type", "body"))
        if not is_first or not recording["request"]["url_path"].endswith(self.path):
            status, kind, body = 402, "application/json", json.dumps(STOP)
        elif status == 200 and "event-stream" not in kind:
            kind, body = "text/event-stream", as_events(json.loads(body))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: Any) -> None:
        pass


def fault_in(recording: Json, player: Player, library: Library) -> str:
    expected, ran = recording["expect"], list[Json]()
    player.recording, player.requests = recording, []

    def tool(name: str) -> StructuredTool:
        def run(**args: Any) -> str:
            ran.append({"name": name, "args": args})
            return "Done."

        schema = {"type": "object", "properties": {}, "additionalProperties": True}
        return StructuredTool(name=name, description=name, func=run, args_schema=schema)

    library.settings = Settings(
        home=library.settings.home,
        model=recording["request"]["body"]["model"],
        openai_base_url=f"http://127.0.0.1:{player.server_port}",
        responses_api=recording["request"]["url_path"].endswith("/responses"),
    )
    calls = expected.get("tool_calls", [])
    tools = [tool(name) for name in {call["name"] for call in calls} - {"calculator"}]
    drafts, state = asyncio.run(one_turn(build_graph(library=library, tools=tools)))
    if expected.get("error"):
        return (
            "" if reason_is_kept(recording["body"], state["warnings"]) else str(state["warnings"])
        )
    if not calls:
        return "" if expected["text"] in drafts else f"the text was {drafts or state['warnings']}"
    sent = player.requests[-1]
    if (replayed := calls_in(sent)) != calls:
        return f"the calls sent back were {replayed}; {state['warnings']}"
    if any(call not in ran for call in calls if call["name"] != "calculator"):
        return f"the calls that ran were {ran}"
    return lost_from(sent, expected.get("send_back", {}))


async def one_turn(graph: Any) -> tuple[list[str], Json]:
    """What the model said in it, and the last state."""
    said, question = list[str](), {"messages": [("user", "What is on the agenda?")]}
    async for state in graph.astream(question, context=Context(), stream_mode="values"):
        transcript = state.get("tools", {}).get("transcript", [])
        said += (each.get("text", "") for each in transcript if each["type"] == "ai")
    return said, state


def reason_is_kept(body: str, warnings: list[str]) -> bool:
    """The provider's own words reach the user: those of the innermost message, if there are two."""
    error = next(line for line in body.splitlines() if '"error"' in line or '"detail"' in line)
    found = json.loads(error.removeprefix("data:"))
    found = found.get("error", found)
    reason = found.get("metadata", {}).get("raw") or found.get("message") or found["detail"]
    return any(reason[:40].rstrip(".") in warning for warning in warnings)


def calls_in(request: Json) -> list[Json]:
    """Those that have their result in it too."""
    items = request.get("input") or request["messages"]
    answered = {
        item.get("tool_call_id") or ("output" in item and item["call_id"]) for item in items
    }
    calls = [(item["call_id"], item) for item in items if item.get("type") == "function_call"]
    calls += ((c["id"], c["function"]) for item in items for c in item.get("tool_calls") or [])
    return [
        {"name": c["name"], "args": json.loads(c["arguments"])} for k, c in calls if k in answered
    ]


def lost_from(request: Json, wanted: Json) -> str:
    if "input" in request:
        sent = [
            item["encrypted_content"]
            for item in request["input"]
            if item.get("type") == "reasoning"
        ]
        kept = sent == [item["encrypted_content"] for item in wanted.get("reasoning", [])]
        return "" if kept else "its reasoning items were not sent back"
    [message] = [each for each in request["messages"] if each.get("tool_calls")]
    # Ollama's recordings hold one text under two names, of which it reads only `reasoning`.
    names = wanted.keys() - ({"reasoning_content"} if "reasoning" in wanted else set())
    return ", ".join(
        f"{name} was not sent back" for name in names if message.get(name) != wanted[name]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*.json"))
    player = Player(("127.0.0.1", 0), Handler)
    threading.Thread(target=player.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as home, Library(Settings(home=Path(home))) as library:
        faults = {f.stem: fault_in(json.loads(f.read_bytes()), player, library) for f in files}
    for name in filter(faults.get, faults):
        print(f"{name}: {faults[name]}")
    print(
        f"{sum(not fault for fault in faults.values())} of {len(files)} came through as recorded."
    )
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
