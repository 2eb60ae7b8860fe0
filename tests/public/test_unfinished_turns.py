"""Turns that a release left paused or failed go on in every later one.

Each ZIP file holds the conversations that a release stored over the index in its format-N.zip.
"""

import zipfile
from pathlib import Path

import pytest

from citewise import Settings, connect
from tests.support.provider import scripted_provider


def unpacked(name, home):
    for each in (f"format-{name[-5]}.zip", name):
        with zipfile.ZipFile(Path(__file__).with_name(each)) as archive:
            archive.extractall(home)
    return home


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("decision", "ordered"), [("approve", True), ("reject", False)])
def test_a_turn_that_waited_for_approval_can_be_decided(home, version, decision, ordered):
    with scripted_provider() as provider:
        provider.script(plan="DONE", answer=401)
        settings = Settings(
            home=unpacked(f"paused-turn-{version}.zip", home),
            model="scripted",
            openai_base_url=provider.url,
            tools="tests.support.own_tools:TOOLS",
            approve_tools="place_order",
        )
        with connect(settings=settings) as client:
            thread = client.session_thread("paused")
            answer = client.resume(thread, decision)
            assert [message.role for message in client.messages(thread)] == ["user", "assistant"]
    assert ("An order for 5 antennas was placed." in answer.answer) == ordered
    assert (answer.pending, provider.steps[0]) == ([], "plan")


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("session", ["failed while grading", "failed while reading"])
def test_a_turn_that_failed_can_be_resumed(home, version, session):
    with connect(settings=Settings(home=unpacked(f"failed-turns-{version}.zip", home))) as client:
        answer = client.resume(client.session_thread(session))
    assert (answer.status, answer.citations[0].source) == ("answered", "kettle.md")
