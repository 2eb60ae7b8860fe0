"""The path that a turn takes, with fake models whose scores each test sets."""

import asyncio
from typing import get_args, get_type_hints

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from citewise import Answer, Settings, build_graph
from citewise.agent.context import Context
from citewise.agent.graph import EDGES
from citewise.agent.state import State
from citewise.client.resuming import resumption
from tests.support.fakes import HOPELESS, MIDDLING, STRONG, FakeChat, fake_library
from tests.support.paths import write

QUESTION = "How long does the kettle take to boil?"
FACT = "The kettle takes four minutes to boil."
CALL = [{"name": "calculator", "args": {"expression": "6*7"}, "id": "c"}]


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kitchen")
    write(folder / "docs" / "kettle.md", FACT)
    write(folder / "docs" / "toaster.md", "The toaster's element is made by Harrow Wire.")
    write(folder / "docs" / "makers.txt", "Harrow Wire was founded in 1962.")
    with fake_library(Settings(home=folder / "home")) as library:
        library.ingest(folder / "docs")
        yield library


@pytest.fixture
def ask(kitchen):
    def ask(logit, *messages, scores=None, model=None, **context):
        kitchen.reranker.scores = scores or {FACT: logit}
        graph = build_graph(library=kitchen, model=model)
        request = {"messages": [("user", text) for text in messages or [QUESTION]]}

        async def run():
            events = graph.astream(request, context=Context(**context), stream_mode="updates")
            path, state = [], {}
            async for event in events:
                path += event
                state |= event[path[-1]]
            return Answer.model_validate(state), " ".join(path)

        return asyncio.run(run())

    return ask


def test_the_graph_is_small_and_each_signature_names_its_edges():
    assert len(build_graph().get_graph().edges) <= 24
    for step, edges in EDGES.items():
        following = get_args(get_type_hints(step)["return"])
        assert {name for each in following for name in get_args(each) or [each]} == set(edges)


def test_strong_evidence_is_quoted_at_once(ask):
    answer, path = ask(STRONG)
    assert (answer.answer, path) == (f"{FACT} [1]", "route retrieve grade generate verify")


@pytest.mark.parametrize(("budget", "retries"), [(0, 0), (1, 1)])
def test_weak_evidence_is_retried_within_the_budget(ask, budget, retries):
    answer, path = ask(MIDDLING, max_retries=budget)
    assert (answer.status, answer.retry_count) == ("unknown", retries)
    assert path == f"route retrieve grade {'rewrite retrieve grade ' * retries}abstain"


def test_retries_end_when_nothing_new_is_found(ask):
    answer, _ = ask(HOPELESS, max_retries=10)
    assert (answer.status, 1 <= answer.retry_count < 4) == ("unknown", True)


def test_a_later_question_is_also_searched_joined_to_the_one_before(ask):
    answer, _ = ask(HOPELESS, "Where is Harrow Wire?", QUESTION, max_retries=0)
    assert answer.current_query == f"Where is Harrow Wire?\n{QUESTION}"


def test_the_threshold_decides(ask):
    assert ask(MIDDLING, score_threshold=0.2)[0].status == "answered"
    assert ask(STRONG, score_threshold=1)[0].status == "unknown"


def test_strong_evidence_for_a_part_of_the_question_takes_a_second_hop(ask):
    scores = {"made by Harrow": STRONG, "Harrow Wire.\nmakers": STRONG + 2}
    model = FakeChat(replies={})
    question = "In which year was the supplier of the toaster's element founded?"
    answer, path = ask(None, question, scores=scores, model=model, strategy="pipeline")
    assert path == "route retrieve grade rewrite retrieve grade generate verify"
    assert [c.source for c in answer.citations] == ["toaster.md", "makers.txt"]
    assert model.steps == ["answer"], "the hop itself costs no model call"


@pytest.mark.parametrize(
    ("logit", "replies", "calls", "status", "ending"),
    [
        (STRONG, {"plan": [FACT]}, "plan", "answered", "retrieve grade plan verify"),
        (HOPELESS, {"plan": [FACT]}, "plan", "answered", "retrieve grade plan verify"),
        (STRONG, {"plan": ["NONE"]}, "plan", "unknown", "grade plan abstain"),
        (HOPELESS, {"plan": ["CHAT"], "chat": ["Hello."]}, "plan chat", "chat", "plan respond"),
        (HOPELESS, {"plan": ["CHAT"]}, "plan chat", "unknown", "plan respond"),
        (
            HOPELESS,
            {"plan": [CALL, "Unchecked: 99"]},
            "plan plan plan",
            "answered",
            "plan act plan verify plan verify grade generate verify",
        ),
    ],
    ids=["strong", "hopeless", "none", "chat", "chat fails", "tools"],
)
def test_the_agents_paths(ask, logit, replies, calls, status, ending):
    model = FakeChat(replies=replies)
    answer, path = ask(logit, model=model)
    assert (answer.status, " ".join(model.steps)) == (status, calls)
    assert path.endswith(ending)


@pytest.mark.parametrize(
    ("logit", "reply", "calls", "status"),
    [
        (STRONG, FACT, "answer", "answered"),
        (MIDDLING, FACT, "rewrite answer", "answered"),
        (HOPELESS, FACT, "rewrite answer", "answered"),
        (STRONG, "NONE", "answer rewrite", "unknown"),
    ],
)
def test_the_pipelines_paths_with_a_model(ask, logit, reply, calls, status):
    model = FakeChat(replies={"rewrite": ['{"queries": ["boiling time"]}'], "answer": [reply]})
    answer, _ = ask(logit, model=model, strategy="pipeline", max_retries=1)
    assert (answer.status, " ".join(model.steps)) == (status, calls)


@pytest.mark.parametrize(
    ("context", "first_call"),
    [
        ({}, "plan"),
        ({"max_tool_calls": 0}, "answer"),
        ({"answer_style": "quote"}, "choose"),
        ({"grader": "model"}, "grade"),
        ({"rewrite_prompt": "Mine."}, "answer"),
        ({"rewrite_prompt": "Mine.", "strategy": "agent"}, "plan"),
        ({"brief": True}, "answer"),
    ],
)
def test_the_strategy_follows_from_the_context(ask, context, first_call):
    ask(STRONG, model=(model := FakeChat(replies={})), **context)
    assert model.steps[0] == first_call


@pytest.mark.parametrize("history", [[], ["What colour is the toaster?"]])
@pytest.mark.parametrize(
    "context", [{}, {"strategy": "pipeline"}, {"grader": "model"}, {"max_llm_calls": 0}]
)
def test_whichever_step_the_model_fails_in_quotations_finish_the_turn(ask, history, context):
    model = FakeChat(replies={})
    answer, _ = ask(STRONG, *history, QUESTION, model=model, **context)
    assert answer.answer == f"{FACT} [1]"
    assert len(model.steps) == len(answer.warnings) == ("max_llm_calls" not in context)


def test_evidence_that_the_model_found_wanting_is_not_quoted_instead(ask):
    answer, _ = ask(STRONG, model=FakeChat(replies={"answer": ["NONE"]}), strategy="pipeline")
    assert (answer.status, bool(answer.related)) == ("unknown", True)


def test_a_turn_stopped_before_a_node_that_is_gone_starts_again():
    stopped = {"original_query": QUESTION, "status": None, "options": {"top_k": 2}}
    run = resumption(stopped, unfinished=False, decision=None)
    assert (run.command, run.context) == ({"goto": "route"}, {"top_k": 2})


def test_editing_the_state_of_a_paused_turn_keeps_its_next_step(kitchen):
    kitchen.reranker.scores = {FACT: STRONG}
    graph = build_graph(library=kitchen, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "t"}}

    async def run():
        await graph.ainvoke({"messages": [QUESTION]}, thread, interrupt_before=["generate"])
        await graph.aupdate_state(thread, {"options": {"top_k": 2}})
        return (await graph.aget_state(thread)).next, await graph.ainvoke(None, thread)

    following, result = asyncio.run(run())
    assert (following, result["status"]) == (("generate",), "answered")
    assert graph.get_state(thread).values["options"] == {"top_k": 2}


def test_a_chat_message_is_not_searched_on_the_web_when_the_model_fails(kitchen):
    searched = []

    def search_web(query: str) -> str:
        """Search the web."""
        searched.append(query)
        return "nothing"

    kitchen.reranker.scores = {}
    model = FakeChat(replies={"plan": ["CHAT"]})
    graph = build_graph(library=kitchen, model=model, tools=[search_web])
    request = {"messages": ["Write a poem about my divorce"]}
    result = asyncio.run(graph.ainvoke(request, context=Context(web_fallback=True)))
    assert (result["status"], result["warnings"][1:], searched) == ("unknown", [], [])


def test_a_new_turn_keeps_nothing_of_the_last(kitchen):
    graph = build_graph(library=kitchen, checkpointer=InMemorySaver())

    def after(thread, *questions):
        config = {"configurable": {"thread_id": thread}}
        for question in questions:
            asyncio.run(graph.ainvoke({"messages": [question]}, config))
        values = graph.get_state(config).values
        return values | dict.fromkeys(["messages", "thread_id"]) | {"ledger": [*values["ledger"]]}

    kitchen.reranker.scores = {FACT: STRONG}
    assert after("used", QUESTION, "Hello") == after("new", "Hello")
    assert set(after("new")) == set(State.__annotations__)
