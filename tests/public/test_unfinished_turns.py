"""Turns that a release left paused or failed go on in every later one.

Each ZIP file holds the conversations that a release stored over the index in its format-N.zip.
"""

import zipfile
from pathlib import Path

import pytest

from citewise import Settings, connect
from tests.support.provider import citing, judging, scripted_provider

pytestmark = pytest.mark.slow


def unpacked(name, home):
    for each in (f"format-{name[-5]}.zip", name):
        with zipfile.ZipFile(Path(__file__).with_name(each)) as archive:
            archive.extractall(home)
    return home


def with_tools(home, provider):
    model = {"model": "scripted", "openai_base_url": provider.url}
    tools = {"tools": "tests.support.own_tools:TOOLS", "approve_tools": "place_order"}
    return Settings(home=home, **model, **tools)


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize(("decision", "ordered"), [("approve", True), ("reject", False)])
def test_a_turn_that_waited_for_approval_can_be_decided(home, version, decision, ordered):
    with scripted_provider() as provider:
        provider.script(plan=401)
        settings = with_tools(unpacked(f"paused-turn-{version}.zip", home), provider)
        with connect(settings=settings) as client:
            thread = client.session_thread("paused")
            answer = client.resume(thread, decision)
            assert [message.role for message in client.messages(thread)] == ["user", "assistant"]
    assert ("An order for 5 antennas was placed." in answer.answer) == ordered
    assert (answer.pending, provider.steps[0]) == ([], "plan")


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.parametrize("session", ["failed while grading", "failed while reading"])
def test_a_turn_that_failed_can_be_resumed(home, version, session):
    with connect(settings=Settings(home=unpacked(f"failed-turns-{version}.zip", home))) as client:
        answer = client.resume(client.session_thread(session))
    assert (answer.status, answer.citations[0].source) == ("answered", "kettle.md")


@pytest.mark.parametrize("node", ["retrieve", "generate", "verify"])
def test_a_turn_that_was_stopped_goes_on(home, node):
    with connect(settings=Settings(home=unpacked("failed-turns-3.zip", home))) as client:
        thread = client.session_thread(f"stopped before {node}")
        assert "four minutes" in client.resume(thread).answer
        assert [message.role for message in client.messages(thread)] == ["user", "assistant"]


def test_a_paused_turn_keeps_its_earlier_results_for_the_agent(home):
    draft = "The warehouse holds 17 antennas <17>. An order for 5 antennas was placed <An order>."
    with scripted_provider() as provider:
        provider.script(plan=citing(draft))
        with connect(settings=with_tools(unpacked("paused-turn-3.zip", home), provider)) as client:
            answer = client.resume(client.session_thread("paused"), "approve")
    assert [each.source for each in answer.citations] == ["stock_level", "place_order"]


def test_a_turn_whose_tool_was_down_calls_it_again(home):
    with scripted_provider() as provider:
        provider.script(plan=citing("There are 12 orders <12 orders>."), judge=judging(True))
        with connect(settings=with_tools(unpacked("failed-turns-3.zip", home), provider)) as client:
            thread = client.session_thread("failed in a tool")
            answers = [client.resume(thread), client.resume(thread), client.resume(thread)]
    assert [each.status for each in answers] == ["failed", "failed", "answered"]
