import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from citewise import connect
from citewise.client.feedback import rating_of
from citewise.core.errors import UsageError
from citewise.evaluation.cases import read_cases
from tests.support.fakes import STRONG, asking
from tests.support.loopback import eventually
from tests.support.traces import PROJECT_ID

FILES = {"pump.md": "# Pump\n\nThe pump weighs 4 kg. It is blue."}


def test_ratings_stay_with_their_turns_and_become_questions(tmp_path):
    with asking(tmp_path, FILES) as ask:
        good = ask("What does the pump weigh?", {"weighs": STRONG}, session="s")
        ask("Who sells tractors?", session="s")
        ask.client.rate(good.thread_id, True)
        ask.client.rate(good, False, "Too vague.")
        ask.client.rate(good, True, "很清楚")
        assert ask("Is the pump heavy?", {"weighs": STRONG}, session="s").status == "answered"
        kept = [each.feedback for each in ask.client.messages(good.thread_id)[1::2]]
        assert [each and (each.helpful, each.comment) for each in kept] == [
            (True, "很清楚"),
            (True, ""),
            None,
        ]
        assert ask.client.save_feedback(tmp_path / "rated.jsonl") == 2
        with pytest.raises(UsageError, match="exists"):
            ask.client.save_feedback(tmp_path / "rated.jsonl")
    first, second = read_cases(tmp_path / "rated.jsonl")
    assert (first.sources, first.answers) == (["pump.md"], ["The pump weighs 4 kg."])
    assert (second.unanswerable, len(second.history)) == (True, 2)


def test_there_must_be_an_answer_to_rate(tmp_path):
    with asking(tmp_path, FILES) as ask, pytest.raises(UsageError, match="Ask something"):
        ask.client.rate(ask.client.session_thread("new"), True)


def test_a_rating_can_be_withdrawn(tmp_path):
    with asking(tmp_path, FILES) as ask:
        answer = ask("What does the pump weigh?")
        ask.client.rate(answer, False, "Too vague.")
        ask.client.rate(answer, None)
        assert ask.client.messages(answer.thread_id)[-1].feedback is None


@pytest.mark.parametrize(("noted_at", "helpful"), [(1, True), (3, False)])
def test_the_later_copy_of_a_rating_counts(noted_at, helpful):
    message = {"id": "m", "response_metadata": {"feedback": {"helpful": True, "at": 2}}}
    assert rating_of(message, {"rating m": {"helpful": False, "at": noted_at}}).helpful is helpful


def test_ratings_that_arrive_together_are_all_kept(dev_server):
    with connect(dev_server.url) as client, ThreadPoolExecutor() as pool:
        answers = [client.ask("hello", session="rated at once") for _ in range(4)]
        list(pool.map(lambda n: client.rate(answers[n], True, str(n)), range(4)))
    state = httpx.get(f"{dev_server.url}/threads/{answers[0].thread_id}/state").json()
    kept = (each["response_metadata"]["feedback"] for each in state["values"]["messages"][1::2])
    assert [each["comment"] for each in kept] == ["0", "1", "2", "3"]


def test_a_rating_reaches_its_run_in_langsmith(dev_server):
    with connect(dev_server.url) as client:
        answer = client.ask("How long is the warranty?")
        client.rate(answer, False, "It leaves out the battery.")
    sent = json.loads(eventually(lambda: dev_server.traces.feedback)[-1])
    assert sent["session_id"] == PROJECT_ID
    assert (sent["run_id"], sent["score"], sent["comment"]) == (
        answer.run_id,
        0,
        "It leaves out the battery.",
    )
