"""A scripted OpenAI-compatible provider, and Tavily, on loopback."""

import json
import re
from collections import defaultdict
from contextlib import contextmanager, suppress

from citewise.answering import prompts
from tests.support.loopback import serving

KEY = "sk-secret-for-the-chat-model"
STEPS = {
    prompts.REWRITE: "rewrite",
    prompts.ANSWER: "answer",
    prompts.CHOOSE: "choose",
    prompts.GRADE: "grade",
    prompts.JUDGE: "judge",
    prompts.paragraphs(prompts.PLAN, prompts.ANSWER): "plan",
    prompts.CHAT: "chat",
}


class Provider:
    """Each step has a list of replies, of which the last repeats.

    A reply is text, a dict (sent as JSON text), an HTTP status, a list of tool calls, or a
    function of the request that returns one of those or replies by itself.
    """

    def __init__(self):
        self.url, self.pages = "", {}
        self.script()

    def script(self, **replies):
        self.replies = {k: list(v) if isinstance(v, tuple) else [v] for k, v in replies.items()}
        self.steps, self.requests = [], defaultdict(list)

    @property
    def environment(self):
        return {
            "CITEWISE_MODEL": "scripted",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "TAVILY_API_KEY": "tvly-secret-for-search",
            "CITEWISE_TAVILY_URL": self.url,
        }

    def prompt(self, step, index=-1):
        return "\n".join(m["content"] or "" for m in self.requests[step][index]["messages"][1:])

    def respond(self, request):
        if request.command == "GET":
            page = self.pages.get(request.path)
            request.reply(200 if page else 404, json.dumps(page).encode())
            return
        request.json = json.loads(request.body())
        step = {"/search": "web", "/v1/embeddings": "embed"}.get(request.path)
        step = step or STEPS.get(request.json["messages"][0]["content"], "other")
        self.steps.append(step)
        self.requests[step].append(request.json | {"key": request.headers["Authorization"]})
        queue = self.replies.get(step, [400])
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        with suppress(ConnectionError):
            _send(request, step, reply(request) if callable(reply) else reply)


def _send(request, step, reply):
    if isinstance(reply, int):
        message = f"Refused {request.headers['Authorization']}"
        request.reply(reply, json.dumps({"error": {"message": message}}).encode())
    elif step in ("web", "embed"):
        request.reply(200, json.dumps(reply).encode())
    elif isinstance(reply, list):
        calls = [
            {"index": n, "id": f"c{n}", "type": "function", "function": c}
            for n, c in enumerate(reply)
        ]
        stream(request, [{"reasoning_content": "Hmm."}, {"tool_calls": calls}], "tool_calls")
    elif reply is not None:
        text = reply if isinstance(reply, str) else json.dumps(reply)
        stream(request, [{"content": text[at : at + 20]} for at in range(0, len(text), 20)])


def stream(request, deltas, finish="stop", prompt_tokens=100):
    def event(choices, **more):
        chunk = {"id": "x", "object": "chat.completion.chunk", "choices": choices, **more}
        request.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    request.send_response(200)
    request.send_header("Content-Type", "text/event-stream")
    request.end_headers()
    for delta in deltas:
        event([{"index": 0, "delta": {"role": "assistant", **delta}}])
    if finish:
        event([{"index": 0, "delta": {}, "finish_reason": finish}])
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
        event([], usage=usage | {"total_tokens": prompt_tokens + 10})
        request.wfile.write(b"data: [DONE]\n\n")


def call(name, /, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def cited(text, prompt):
    """Turns each <words> in the text into the marker of the source that has those words.

    Like a good model, it replies NONE while the prompt lacks some of them.
    """
    parts = re.split(r"\n\[(\d+)\] ", prompt)[1:]
    sources = [
        (n, body.partition("</sources>")[0])
        for n, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    markers = {
        words: next((f"[{n}]" for n, source in sources if words in source), None)
        for words in re.findall(r"<(.+?)>", text)
    }
    return re.sub(r"<(.+?)>", lambda m: markers[m[1]], text) if all(markers.values()) else "NONE"


def citing(text):
    return lambda request: cited(
        text, "\n".join(m["content"] or "" for m in request.json["messages"])
    )


def judging(verdict):
    """A judge that gives every real claim one verdict, and sees through the control."""

    def reply(request):
        claims = re.findall(r"Claim \d+: (.*)", request.json["messages"][-1]["content"])
        return {str(n): verdict and "architect" not in c for n, c in enumerate(claims, start=1)}

    return reply


@contextmanager
def scripted_provider():
    provider = Provider()
    with serving(lambda request: provider.respond(request)) as provider.url:
        yield provider
