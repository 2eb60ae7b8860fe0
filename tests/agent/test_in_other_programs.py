"""citewise inside someone else's program."""

import asyncio
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langgraph.graph import START, MessagesState, StateGraph

from citewise import Library, Settings, build_graph, connect
from citewise.answering.markdown import without_footer
from citewise.core.errors import SettingsError
from citewise.language.sizes import estimate_tokens
from tests.support.fakes import fake_library
from tests.support.paths import EXAMPLES, write
from tests.support.provider import call, scripted_provider, stream
from tests.support.servers import running

QUESTION = "How long is the warranty on a sensor?"
SENTENCE = "Every sensor has a warranty of 24 months from the date of delivery."
OWN_GRAPH = """
from citewise import build_graph

def shoe_size(name: str) -> str:
    '''Look up a shoe size.'''
    return f"{name} wears size 44."

graph = build_graph(tools=[shoe_size])
"""


@dataclass
class ParentContext:
    user: str


def test_any_chat_model_works_and_the_graph_nests(examples):
    model = GenericFakeChatModel(messages=iter([SENTENCE]))
    parent = StateGraph(MessagesState, context_schema=ParentContext)
    parent.add_node("documents", build_graph(model=model, library=examples))
    parent.add_edge(START, "documents")
    request = {"messages": [("user", QUESTION)]}
    output = asyncio.run(parent.compile().ainvoke(request, context=ParentContext("Kim")))
    assert [without_footer(m.text) for m in output["messages"]] == [
        QUESTION,
        f"{SENTENCE} [1]",
    ]


def test_the_library_is_a_retriever_and_a_tool(examples):
    [document] = examples.as_retriever(limit=1).invoke(QUESTION)
    assert (document.metadata["source"], "24 months" in document.page_content) == (
        "warranty-and-returns.md",
        True,
    )
    assert (
        examples.as_tool().invoke({"query": QUESTION}).startswith("warranty-and-returns.md\nEvery")
    )


@pytest.mark.slow
def test_it_can_be_declared_in_a_users_own_deployment(tmp_path):
    with Library() as library:
        library.ingest(EXAMPLES / "suppliers.txt")
    write(tmp_path / "mine.py", OWN_GRAPH)
    write(
        tmp_path / "langgraph.json",
        json.dumps({"dependencies": ["."], "graphs": {"agent": "./mine.py:graph"}}),
    )
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with scripted_provider() as provider:
        provider.script(
            plan=([call("shoe_size", name="Kim")], "Kim wears size 44."),
        )
        with (
            running(command, tmp_path, quiet | provider.environment) as server,
            connect(server.url) as client,
        ):
            answer = client.ask("What is Kim's shoe size?")
    assert (answer.answer, answer.warnings) == ("Kim wears size 44. [1]", [])


@pytest.mark.parametrize(
    "settings",
    [{"tools": "missing.py:x"}, {"tools": "json:dumps"}, {"approve_tools": "calculater"}],
)
def test_a_wrong_tool_setting_is_named(settings):
    with pytest.raises(SettingsError, match=r"CITEWISE_\w*TOOLS"):
        build_graph(library=Library(Settings(**settings)))


def test_a_long_document_is_read_in_parts_that_fit_and_within_its_budget(docs):
    sections = (
        f"## Part {n}\n\n" + f"Gauge {n} reads the pressure in the tank. " * 8 for n in range(120)
    )
    write(docs / "long.md", "\n\n".join(sections))

    def answer_as_if_cut(request):
        stream(
            request, [{"content": "Gauge 0 reads the pressure in the tank."}], prompt_tokens=1024
        )

    reads = ([call("read_document", document="long.md", skip=n)] for n in (0, 40, 80))
    with scripted_provider() as provider:
        provider.script(plan=(*reads, answer_as_if_cut))
        model = {"model": "m", "openai_base_url": provider.url, "context_tokens": 9000}
        with fake_library(Settings(**model)) as library, connect(library=library) as client:
            library.ingest(docs)
            answer = client.ask("Summarise this report", context={"max_reading_calls": 2})
    sent = [str([each["messages"], each["tools"]]) for each in provider.requests["plan"]]
    assert max(map(estimate_tokens, sent)) < 9000 * 0.8
    assert all(words in sent[-1] for words in ("of 120. Call again with skip=", "Gauge 41"))
    assert (answer.status, answer.warning_codes) == (
        "answered",
        ["tool_budget_spent", "prompt_cut"],
    )
