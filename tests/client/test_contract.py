"""One suite for the client in this process and the client of a real server."""

import asyncio
import uuid

import pytest

from citewise import Answer, Step, aconnect, connect
from citewise.core.errors import UnknownThreadError, UsageError

QUESTION = "How long is the warranty on a sensor?"


@pytest.fixture(params=["in process", "server"])
def target(request):
    if request.param == "server":
        return {"url": request.getfixturevalue("dev_server").url}
    return {"library": request.getfixturevalue("examples")}


@pytest.fixture
def client(target):
    with connect(**target) as client:
        yield client


def test_a_stream_is_steps_and_then_the_answer(client):
    *steps, answer = client.stream(QUESTION, context={"top_k": 2})
    assert all(isinstance(step, Step) for step in steps)
    assert [step.step for step in steps][-3:] == ["grade", "generate", "verify"]
    assert isinstance(answer, Answer)
    assert "24 months" in answer.citations[0].quote
    assert len(answer.passages) == 2
    assert uuid.UUID(answer.thread_id) != uuid.UUID(answer.run_id)


def test_a_thread_keeps_its_conversation_until_deleted(client):
    thread = client.create_thread()
    assert client.messages(thread.id) == []
    history = [{"role": "user", "content": "Earlier"}, {"role": "assistant", "content": "Yes"}]
    first = client.ask(QUESTION, thread_id=thread.id, history=history)
    second = client.ask("thanks", thread_id=thread.id)
    assert first.thread_id == second.thread_id == thread.id
    assert first.run_id != second.run_id
    messages = client.messages(thread.id)
    contents = ["Earlier", "Yes", QUESTION, first.answer, "thanks", second.answer]
    assert [message.content for message in messages] == contents
    assert [message.role for message in messages] == ["user", "assistant"] * 3
    assert messages[3].citations == first.citations
    assert client.threads(limit=1) == [thread]
    client.delete_thread(thread.id)
    assert thread not in client.threads()


@pytest.mark.parametrize("thread_id", ["0b5f5d0e-0000-4000-8000-000000000000", "../not-an-id"])
def test_an_unknown_thread_is_named(client, thread_id):
    assert client.ask("hello", thread_id=thread_id).error.code == "unknown_thread"
    for call in (client.messages, client.delete_thread):
        with pytest.raises(UnknownThreadError):
            call(thread_id)


def test_search_returns_scored_passages(client):
    client.ask(QUESTION)  # A server that has just started may still be indexing.
    best, _ = client.search("住宿标准", limit=2)
    assert (best.source, best.heading) == ("差旅报销制度.md", "差旅报销制度 > 住宿")
    for query, limit in (("", 5), ("warranty", 0)):
        with pytest.raises(UsageError):
            client.search(query, limit)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"context": {"top_k": 0}}, "top_k"),
        ({"context": {"topk": 1}}, "There is no topk"),
        ({"history": [{"role": "robot", "content": "a"}]}, "history"),
    ],
)
def test_wrong_arguments_raise(client, arguments, message):
    with pytest.raises(UsageError, match=message):
        client.ask(QUESTION, **arguments)


def test_broken_unicode_in_a_question_does_no_harm(client):
    assert client.ask(f"{QUESTION} \udcff").status == "answered"


def test_a_stream_can_be_left_early(client):
    assert next(client.stream(QUESTION)).step == "route"
    assert client.ask("hello").status == "chat"


def test_turns_asked_at_once_in_one_thread_are_all_kept(target):
    async def converse():
        async with aconnect(**target) as client:
            thread = await client.create_thread()
            asks = (client.ask(text, thread_id=thread.id) for text in ("hello", QUESTION, "bye"))
            return await asyncio.gather(*asks), await client.messages(thread.id)

    answers, messages = asyncio.run(converse())
    assert [answer.status for answer in answers] == ["chat", "answered", "chat"]
    assert [message.role for message in messages] == ["user", "assistant"] * 3
