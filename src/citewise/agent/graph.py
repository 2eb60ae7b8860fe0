"""The graph's shape. A node names the next one in its result, and the labels say when."""

from collections.abc import Hashable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from citewise.access import Keys
from citewise.agent.ceilings import ceilings_in
from citewise.agent.chat_models import chat_models
from citewise.agent.context import Context
from citewise.agent.nodes.abstain import abstain
from citewise.agent.nodes.act import act
from citewise.agent.nodes.generate import generate
from citewise.agent.nodes.grade import grade
from citewise.agent.nodes.plan import plan
from citewise.agent.nodes.respond import respond
from citewise.agent.nodes.retrieve import retrieve
from citewise.agent.nodes.rewrite import rewrite
from citewise.agent.nodes.route import route
from citewise.agent.nodes.runner import Step, as_node
from citewise.agent.nodes.verify import verify
from citewise.agent.routers import router
from citewise.agent.state import InputState, OutputState, State
from citewise.agent.tools.toolbox import Toolbox, ToolLike
from citewise.agent.turn import Parts
from citewise.library.library import Library

Graph = CompiledStateGraph[State, Context, InputState, OutputState]

GRAPH_NAME = "agent"

# Any node may also end the turn as failed, which is not drawn.
EDGES: dict[Step, dict[str, str]] = {
    route: {"retrieve": "a question", "respond": "small talk"},
    retrieve: {
        "grade": "passages",
        "generate": "a place, or whole documents",
        END: "a table, or the catalogue",
    },
    grade: {"generate": "enough", "rewrite": "weak or incomplete", "abstain": "budget spent"},
    rewrite: {"retrieve": "new queries", "plan": "needs a tool", "grade": "nothing new"},
    plan: {"act": "tool calls", "grade": "done"},
    act: {"plan": "results"},
    generate: {"verify": "a draft"},
    verify: {
        END: "supported",
        "generate": "redraft",
        "rewrite": "something missing",
        "abstain": "budget spent",
    },
    abstain: {END: "I don't know", "act": "try a tool first", "respond": "just chat"},
    respond: {END: "a reply", "abstain": "the model is spent"},
}


def build_graph(
    *,
    model: BaseChatModel | None = None,
    tools: Sequence[ToolLike] = (),
    library: Library | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
) -> Graph:
    """Compile the agent. Its nodes are async: call it with `ainvoke` or `astream`.

    `model` defaults to the one that the library's settings name, if any. `tools` are offered
    beside the built-in ones.
    """
    library = library or Library()
    settings = library.settings
    chat = chat_models(settings, model)
    parts = Parts(library, chat, Toolbox(library, tools), Keys(settings), ceilings_in(settings))
    graph = StateGraph(State, Context, input_schema=InputState, output_schema=OutputState)
    for step, edges in EDGES.items():
        graph.add_node(step.__name__, as_node(step, parts, begins_turn=step is route))
        by_label: dict[Hashable, str] = {label: node for node, label in edges.items()}
        graph.add_conditional_edges(step.__name__, router(edges), by_label)
    graph.add_edge(START, "route")
    return graph.compile(checkpointer, name=GRAPH_NAME)
