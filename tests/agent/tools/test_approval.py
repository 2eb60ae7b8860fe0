"""A tool runs once, and only as approved."""

import asyncio
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import uuid7

from citewise import Settings, aconnect, build_graph, connect
from citewise.core.errors import UsageError
from tests.support.fakes import fake_library
from tests.support.own_tools import calls_made
from tests.support.provider import call, scripted_provider

ASK = "Please do the errand."
ALICE, EVERYONE = call("send", to="alice"), call("send", to="everyone")


@pytest.fixture
def provider():
    with scripted_provider() as provider:
        provider.plans = lambda *plans: provider.script(plan=(*plans, "NONE"))
        yield provider


@pytest.fixture
def errands(provider, home):
    home.mkdir()
    tools = "tests.support.own_tools:TOOLS"
    with fake_library(Settings(model="x", openai_base_url=provider.url, tools=tools)) as library:
        yield library


@pytest.fixture
def client(errands):
    with connect(library=errands) as client:
        yield client


@pytest.mark.parametrize("second", ["reject", "approve"])
def test_a_batch_that_was_stopped_is_not_run_again(provider, errands, home, second):
    provider.plans([ALICE, call("slow", label="a", seconds=600)])

    async def stop_and_decide():
        async with aconnect(library=errands) as client:
            thread = (await client.ask(ASK, session="s")).thread_id
            running = asyncio.create_task(client.resume(thread, "approve"))
            while len(calls_made(home)) < 2:
                await asyncio.sleep(0.05)
            running.cancel()
            await asyncio.wait([running])
            return await client.resume(thread, second)

    answer = asyncio.run(stop_and_decide())
    assert sorted(calls_made(home)) == ["send alice", "slow a"]
    assert "slow was started, but its result is unknown" in " ".join(answer.warnings)
    assert "was not run:" not in " ".join(answer.warnings)


def test_a_late_decision_approves_nothing_and_is_told_what_happened(provider, client, home):
    provider.plans([ALICE], [EVERYONE])
    first = client.ask(ASK)
    stale = {"type": "approve", "id": first.pending[0].id}
    second = client.resume(first.thread_id, "reject")
    with pytest.raises(UsageError, match=r"alice.*was rejected"):
        client.resume(first.thread_id, stale)
    assert calls_made(home) == []
    client.resume(first.thread_id, {"type": "approve", "id": second.pending[0].id})
    assert calls_made(home) == ["send everyone"]
    with pytest.raises(UsageError, match=r"everyone.*was run"):
        client.resume(first.thread_id, "approve")


@pytest.mark.parametrize("is_named", [True, False])
def test_the_graph_itself_ignores_a_stale_decision(provider, errands, home, is_named):
    provider.plans([ALICE], [EVERYONE])
    graph = build_graph(library=errands, checkpointer=InMemorySaver())

    async def run(given, run_id=None):
        config = {"configurable": {"thread_id": "t"}, "metadata": {"run_id": str(run_id)}}
        return await graph.ainvoke(given, config)

    async def two_tabs():
        first = await run({"messages": [ASK]})
        queued = uuid7()
        await run(Command(resume="reject"))
        named = {"type": "approve", "id": first["pending"][0]["id"]}
        late = await run(*([Command(resume=named)] if is_named else [Command(resume=True), queued]))
        assert (late["status"], calls_made(home)) == ("needs_approval", [])
        assert "was rejected" in late["warnings"][-1]
        await run(Command(resume="approve"), uuid7())

    asyncio.run(two_tabs())
    assert calls_made(home) == ["send everyone"]


def test_a_rejected_call_is_not_proposed_again_and_the_answer_says_so(provider, client):
    batch = [call("stock_level", part="nuts"), ALICE]
    provider.plans(batch, batch, batch)
    answer = client.resume(client.ask(ASK).thread_id, "reject")
    assert (answer.pending, answer.tool_calls) == ([], 2)
    assert answer.answer == 'I did not run send({"to": "alice"}), as you rejected it.'


def test_langchains_own_form_of_approval(provider, client, home):
    provider.plans([ALICE, EVERYONE])
    edit = {"type": "edit", "edited_action": {"name": "send", "args": {"to": "bo"}}}
    client.resume(client.ask(ASK).thread_id, {"decisions": [edit, {"type": "reject"}]})
    assert calls_made(home) == ["send bo"]


def test_a_turn_whose_tool_was_down_resumes_and_keeps_one_reply(provider, client):
    provider.plans([call("flaky")])
    thread = client.ask(ASK).thread_id
    assert client.resume(thread).error.code == "tool_failed"
    provider.script(plan=401)
    assert "12 orders" in client.resume(thread).answer
    assert [message.role for message in client.messages(thread)] == ["user", "assistant"]


def test_a_deletion_from_another_process_outlasts_the_run(provider, errands, home):
    provider.plans([call("slow", label="a", seconds=1)])

    async def clear_meanwhile():
        async with aconnect(library=errands) as one, aconnect(library=errands) as other:
            thread = (await one.ask(ASK, session="s")).thread_id
            running = asyncio.create_task(one.resume(thread, "approve"))
            while not calls_made(home):
                await asyncio.sleep(0.02)
            await other.delete_thread(thread)
            assert "was deleted" in (await running).error.message
            await one.ask("hello", session="s")
            return await other.messages(thread)

    assert [message.content for message in asyncio.run(clear_meanwhile())][::2] == ["hello"]
    assert ASK.encode() not in b"".join(f.read_bytes() for f in home.glob("conversations.*"))


@pytest.mark.parametrize("session", ["s", None])
def test_a_stopped_call_is_reported_even_if_the_next_question_is_another(
    provider, errands, home, session
):
    provider.plans([ALICE, call("slow", label="a", seconds=600)])

    async def stop_and_move_on():
        async with aconnect(library=errands) as client:
            thread = (await client.ask(ASK, session=session)).thread_id
            running = asyncio.create_task(client.resume(thread, "approve"))
            while len(calls_made(home)) < 2:
                await asyncio.sleep(0.05)
            running.cancel()
            await asyncio.wait([running])
            return [(await client.ask("hello", thread_id=thread)).warnings for _ in range(2)]

    first, second = asyncio.run(stop_and_move_on())
    assert ('send({"to": "alice"}) was' in first[0], second) == (True, [])
    assert first[1].endswith("was started, but its result is unknown.")


def test_a_call_that_never_started_is_not_reported(provider, client):
    provider.plans([ALICE])
    client.ask(ASK, session="s")
    assert client.ask("hello", session="s").warnings == []


def test_a_call_that_outlasts_its_time_is_unknown_and_not_repeated_unasked(provider, home):
    home.mkdir()

    def transfer(amount: int) -> str:
        """Move money."""
        started.append(amount)
        release.wait(60)
        return "Done."

    started, release = [], threading.Event()
    provider.plans([call("transfer", amount=5)])
    settings = Settings(model="x", openai_base_url=provider.url, tool_timeout=0.5)

    async def ask_and_resume(graph):
        config = {"configurable": {"thread_id": "t"}}
        first = await graph.ainvoke({"messages": [ASK]}, config)
        again = Command(
            goto=graph.get_state(config).values["failed_step"],
            update={"status": None, "error": None},
        )
        second = await graph.ainvoke(again, config)
        release.set()
        return first, second

    with fake_library(settings) as library:
        graph = build_graph(library=library, tools=[transfer], checkpointer=InMemorySaver())
        first, second = asyncio.run(ask_and_resume(graph))
    assert "may still be running" in first["answer"]
    assert first["warning_codes"] == ["tool_overdue"]
    assert (second["pending"][0]["code"], started) == ("started_before", [5])
