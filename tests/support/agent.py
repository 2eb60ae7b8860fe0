"""A conversation with the agent, whose model's replies a test writes."""

import asyncio
import re
from functools import partial

from langgraph.checkpoint.memory import InMemorySaver

from citewise import Answer, build_graph
from tests.support.fakes import FakeChat
from tests.support.provider import cited


def call(name, **arguments):
    return {"name": name, "args": arguments, "id": f"{name} {arguments}"}


def draft(text):
    return partial(cited, text)


def judge(request):
    claims = re.findall(r"^Claim (\d+): (.*)", request, re.M)
    return str({n: "architect" not in text for n, text in claims}).replace("'", '"').lower()


class Conversation:
    def __init__(self, library, tools=()):
        self.model = FakeChat(replies={})
        parts = {"library": library, "tools": tools, "checkpointer": InMemorySaver()}
        self._graph = build_graph(model=self.model, **parts)

    def ask(self, question, *plan, context=None, **replies):
        self.model.replies = {"plan": list(plan), "judge": [judge]} | replies
        self.model.steps, self.model.prompts = [], []
        run = {"messages": [question]}, {"configurable": {"thread_id": "t"}}
        return Answer.model_validate(asyncio.run(self._graph.ainvoke(*run, context=context)))
