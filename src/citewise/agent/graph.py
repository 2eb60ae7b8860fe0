"""The graph's shape. A node names the next one in its result, and the labels say when."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from citewise.agent.context import Context, ceilings_in
from citewise.agent.loop.nodes import act, plan
from citewise.agent.nodes.abstain import abstain
from citewise.agent.nodes.route import respond, route
from citewise.agent.nodes.verify import verify
from citewise.agent.pipeline.nodes import generate, grade, retrieve, rewrite
from citewise.agent.runner import NodeFunction, as_node
from citewise.agent.state import InputState, OutputState, State
from citewise.agent.tools.toolbox import Toolbox, ToolLike
from citewise.agent.turn import Parts
from citewise.library.library import Library
from citewise.models.completions import ModelChoice
from citewise.platform import journal

Graph = CompiledStateGraph[State, Context, InputState, OutputState]

GRAPH_NAME = "agent"

# Any node may also end the turn as failed, which is not drawn.
EDGES: dict[NodeFunction, dict[str, str]] = {
    route: {"retrieve": "a question", "respond": "small talk, or an approved answer"},
    retrieve: {"grade": "evidence"},
    grade: {
        "plan": "agent",
        "generate": "enough",
        "rewrite": "weak",
        "act": "try the web",
        "abstain": "budget spent",
    },
    rewrite: {"retrieve": "new queries"},
    generate: {"verify": "a draft"},
    plan: {
        "act": "tool calls",
        "verify": "a draft",
        "respond": "just chat",
        "abstain": "nothing found",
        "grade": "model failed",
    },
    act: {"plan": "results", "grade": "web results"},
    verify: {
        END: "supported",
        "plan": "failed claims",
        "generate": "redraft",
        "grade": "nothing kept",
    },
    abstain: {END: "I don't know"},
    respond: {END: "a reply"},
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
    journal.check_hooks()
    library = library or Library()
    settings = library.settings
    models = ModelChoice(settings, model)
    parts = Parts(library, models, Toolbox(library, tools), ceilings_in(settings))
    graph = StateGraph(State, Context, input_schema=InputState, output_schema=OutputState)
    for step, edges in EDGES.items():
        graph.add_node(step.__name__, as_node(step, parts, begins_turn=step is route))
        by_label: dict[Hashable, str] = {label: node for node, label in edges.items()}
        graph.add_conditional_edges(step.__name__, _router(edges), by_label)
    graph.add_edge(START, "route")
    return graph.compile(checkpointer, name=GRAPH_NAME)


def _router(edges: dict[str, str]) -> Callable[[State], list[str]]:
    def next_node(state: State) -> list[str]:
        """The label of the edge to take. With none, as after a failure, the run ends."""
        chosen = state.get("next_node")
        return [edges[chosen]] if chosen in edges else []

    return next_node
