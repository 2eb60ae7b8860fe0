"""The graph's shape. Each edge's label is the value that its router returns."""

from typing import Any, Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from citewise.agent.context import Context
from citewise.agent.nodes.endings import abstain, fail, respond
from citewise.agent.nodes.generate import generate
from citewise.agent.nodes.grade import grade
from citewise.agent.nodes.retrieve import retrieve
from citewise.agent.nodes.rewrite import rewrite
from citewise.agent.nodes.route import route
from citewise.agent.nodes.step import as_node, context_of
from citewise.agent.nodes.verify import verify
from citewise.agent.state import InputState, OutputState, State
from citewise.library.library import Library

Graph = CompiledStateGraph[State, Context, InputState, OutputState]

GRAPH_NAME = "agent"


def build_graph(
    *, library: Library | None = None, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> Graph:
    """Compile the agent. Its nodes are async: call it with `ainvoke` or `astream`."""
    library = library or Library()
    graph = StateGraph(State, Context, input_schema=InputState, output_schema=OutputState)
    for step in (route, retrieve, grade, rewrite, generate, verify, respond, abstain, fail):
        graph.add_node(step.__name__, as_node(step, library))

    graph.add_edge(START, "route")
    graph.add_conditional_edges(
        "route", after_route, {"a question": "retrieve", "small talk": "respond", "error": "fail"}
    )
    graph.add_conditional_edges("retrieve", unless_failed, {"done": "grade", "error": "fail"})
    graph.add_conditional_edges(
        "grade",
        after_grade,
        {
            "enough": "generate",
            "weak": "rewrite",
            "budget spent or nothing new": "abstain",
            "error": "fail",
        },
    )
    graph.add_conditional_edges(
        "rewrite", after_rewrite, {"new queries": "retrieve", "nothing left to try": "abstain"}
    )
    graph.add_conditional_edges("generate", unless_failed, {"done": "verify", "error": "fail"})
    graph.add_conditional_edges(
        "verify", after_verify, {"supported": END, "unsupported": "abstain"}
    )
    for ending in ("respond", "abstain", "fail"):
        graph.add_edge(ending, END)
    return graph.compile(checkpointer, name=GRAPH_NAME)


async def after_route(state: State) -> Literal["a question", "small talk", "error"]:
    if state["error"]:
        return "error"
    return "small talk" if state["route"] == "chat" else "a question"


async def unless_failed(state: State) -> Literal["done", "error"]:
    return "error" if state["error"] else "done"


async def after_grade(
    state: State, runtime: Runtime[Context]
) -> Literal["enough", "weak", "budget spent or nothing new", "error"]:
    context = context_of(runtime)
    if state["error"]:
        return "error"
    if state["evidence"] and state["retrieval_score"] >= context.score_threshold:
        return "enough"
    if state["found_new"] and state["retry_count"] < context.max_retries:
        return "weak"
    return "budget spent or nothing new"


async def after_rewrite(state: State) -> Literal["new queries", "nothing left to try"]:
    return "new queries" if state["queries"] else "nothing left to try"


async def after_verify(state: State) -> Literal["supported", "unsupported"]:
    return "supported" if state["status"] == "answered" else "unsupported"
