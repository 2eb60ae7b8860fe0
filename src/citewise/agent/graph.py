"""The graph's shape. Each edge's label is the value that its router returns."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from citewise.access import Keys
from citewise.agent import deciding
from citewise.agent.ceilings import ceilings_in
from citewise.agent.context import Context
from citewise.agent.nodes.act import act
from citewise.agent.nodes.endings import abstain, fail, respond
from citewise.agent.nodes.generate import generate
from citewise.agent.nodes.grade import grade
from citewise.agent.nodes.plan import plan, try_web
from citewise.agent.nodes.retrieve import retrieve
from citewise.agent.nodes.rewrite import rewrite
from citewise.agent.nodes.route import route
from citewise.agent.nodes.step import as_node
from citewise.agent.nodes.survey import survey
from citewise.agent.nodes.verify import verify
from citewise.agent.state import InputState, OutputState, State
from citewise.agent.tools.toolbox import Toolbox, ToolLike
from citewise.agent.turn import Parts
from citewise.library.library import Library

Graph = CompiledStateGraph[State, Context, InputState, OutputState]

GRAPH_NAME = "agent"

_STEPS = (route, retrieve, grade, rewrite, survey, plan, try_web, act, generate, verify)
_ENDINGS = (respond, abstain, fail)
_ERROR: dict[Hashable, str] = {"error": "fail"}
_GIVING_UP = _ERROR | {
    "just chat": "respond",
    "try the web": "try_web",
    "budget spent or nothing new": "abstain",
}
_BRANCHES: dict[str, tuple[Callable[..., Any], dict[Hashable, str]]] = {
    "route": (
        deciding.after_route,
        {
            "a question": "retrieve",
            "about whole documents": "survey",
            "small talk": "respond",
            **_ERROR,
        },
    ),
    "retrieve": (deciding.unless_failed, {"done": "grade", **_ERROR}),
    "grade": (
        deciding.after_grade,
        {"enough": "generate", "weak, partial or a follow-up": "rewrite", **_GIVING_UP},
    ),
    "rewrite": (
        deciding.after_rewrite,
        {
            "new queries": "retrieve",
            "needs a tool": "plan",
            "about whole documents": "survey",
            "no new query": "grade",
            **_ERROR,
        },
    ),
    "survey": (
        deciding.after_survey,
        {"read": "generate", "about a topic": "retrieve", "done": END, **_ERROR},
    ),
    "plan": (deciding.after_plan, {"tool calls": "act", "done": "grade"}),
    "act": (deciding.after_act, {"results": "plan", "done": "grade"}),
    "generate": (deciding.unless_failed, {"done": "verify", **_ERROR}),
    "verify": (
        deciding.after_verify,
        {"supported": END, "something missing": "rewrite", **_GIVING_UP},
    ),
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
    if model is None and library.settings.model:
        from citewise.models.chat import make_chat_model  # openai is slow to import.

        model = make_chat_model(library.settings, library.settings.model)
    parts = Parts(
        library,
        model,
        Toolbox(library, tools),
        Keys(library.settings),
        ceilings_in(library.settings),
    )
    graph = StateGraph(State, Context, input_schema=InputState, output_schema=OutputState)
    for step in (*_STEPS, *_ENDINGS):
        graph.add_node(step.__name__, as_node(step, parts))
    graph.add_edge(START, "route")
    graph.add_edge("try_web", "act")
    for source, (router, targets) in _BRANCHES.items():
        graph.add_conditional_edges(source, router, targets)
    for ending in _ENDINGS:
        graph.add_edge(ending.__name__, END)
    return graph.compile(checkpointer, name=GRAPH_NAME)
