"""Each way in which a provider differs from plain Chat Completions, played on loopback."""

import asyncio
import json
from contextlib import contextmanager

import pytest
from langchain_core.messages import HumanMessage

from citewise import Settings
from citewise.agent.model_setup import Trial
from citewise.core.errors import ChatError
from citewise.models.chat import make_chat_model
from citewise.models.completions import get_reply
from tests.support.loopback import serving

CALL = {"index": 0, "id": "c", "function": {"name": "calculator", "arguments": "{}"}}
USAGE = {"prompt_tokens": 50, "completion_tokens": 5, "total_tokens": 55}


def chunk(delta, finish=None, **more):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}


def said(text):
    return [chunk({"role": "assistant", "content": text}, "stop")]


def response(*items):
    events = []
    for at, item in enumerate(items):
        place = {"output_index": at, "item_id": item["id"], "content_index": 0}
        events.append({"type": "response.output_item.added", "item": item, **place})
        for part in item.get("content", []):
            events.append({"type": "response.output_text.delta", "delta": part["text"], **place})
        events.append({"type": "response.output_item.done", "item": item, **place})
    whole = {"id": "r", "object": "response", "status": "completed", "output": items}
    return [*events, {"type": "response.completed", "response": whole}]


@contextmanager
def replying(*replies, model="m", **settings):
    """Each reply is a list of events, or a status and a body. The last repeats."""
    sent = []

    def respond(request):
        sent.append(json.loads(request.body()) | {"path": request.path})
        reply = replies[min(len(sent), len(replies)) - 1]
        if isinstance(reply, tuple):
            request.reply(reply[0], json.dumps(reply[1]).encode())
        else:
            request.reply(200, "".join(f"data: {json.dumps(e)}\n\n" for e in reply).encode())

    with serving(respond) as url:
        yield Settings(model=model, openai_base_url=url, **settings), sent


def reply_of(settings):
    model = make_chat_model(settings, settings.model)
    return asyncio.run(get_reply(model, [HumanMessage("Hi")], settings))


def makes_a_round_trip(settings):
    return asyncio.run(Trial(settings, lambda news: None).calls_tools())


PIECES = [{"type": "reasoning.text", "index": 0} | each for each in ({"text": "a"}, {"text": "b"})]


@pytest.mark.parametrize(
    ("deltas", "expected"),
    [
        ([{"reasoning_content": ""}], {"reasoning_content": ""}),
        ([{"reasoning": "Let me "}, {"reasoning": "see."}], {"reasoning": "Let me see."}),
        (
            [{"reasoning_details": [each]} for each in (*PIECES, PIECES[0] | {"signature": "s"})],
            {"reasoning_details": [PIECES[0] | {"text": "aba", "signature": "s"}]},
        ),
    ],
)
def test_reasoning_goes_back_as_it_came(deltas, expected):
    first = [chunk({"role": "assistant"} | delta) for delta in (*deltas, {"tool_calls": [CALL]})]
    with replying([*first, chunk({}, "tool_calls")], said("1,517")) as (settings, sent):
        assert makes_a_round_trip(settings)
    assert {k: v for k, v in sent[1]["messages"][1].items() if "reason" in k} == expected


@pytest.mark.parametrize("model", ["gpt-6.2-sol", "our-deployment"])
def test_tools_go_to_the_responses_api_where_they_must(model):
    thought = {"type": "reasoning", "id": "t", "summary": [], "encrypted_content": "secret"}
    call = {"type": "function_call", "id": "f", "call_id": "c"} | CALL["function"]
    text = {"type": "message", "id": "m", "content": [{"type": "output_text", "text": "1517"}]}
    refusal = (
        [] if model.startswith("gpt") else [(400, {"error": {"message": "Use /v1/responses."}})]
    )
    with replying(*refusal, response(thought, call), response(text), model=model) as (
        settings,
        sent,
    ):
        assert makes_a_round_trip(settings)
    assert (sent[-1]["path"], sent[-1]["store"], "max_tokens" in sent[-1]) == (
        "/responses",
        False,
        False,
    )
    assert sent[-1]["input"][1] == thought


def test_a_model_whose_tool_result_is_refused_is_not_given_tools():
    first = [chunk({"role": "assistant", "tool_calls": [CALL]}, "tool_calls")]
    with replying(first, (400, {"error": {"message": "A signature is missing."}})) as (settings, _):
        assert not makes_a_round_trip(settings)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (401, {"detail": "the reason"}),
        (403, {"error": "the reason"}),
        (400, [{"error": {"message": "the reason"}}]),
        (429, {"error": {"message": "Upstream error", "metadata": {"raw": "the reason"}}}),
        (422, {"message": {"detail": [{"msg": "the reason", "loc": ["body", "x"]}]}}),
    ],
)
def test_an_error_keeps_its_reason(status, body):
    with replying((status, body)) as (settings, _), pytest.raises(ChatError) as raised:
        reply_of(settings)
    assert ("the reason" in str(raised.value), "{" in str(raised.value)) == (True, False)


def test_a_delay_may_be_given_in_the_body():
    body = [{"error": {"message": "Over quota.", "details": [{"retryDelay": "34s"}]}}]
    with replying((429, body)) as (settings, _), pytest.raises(ChatError) as raised:
        reply_of(settings)
    assert (raised.value.retryable, raised.value.wait) == (True, 34)


@pytest.mark.parametrize(
    ("status", "field"),
    [(422, "stream_options"), (422, "chat_template_kwargs"), (400, "max_tokens")],
)
def test_a_field_that_is_refused_is_left_out(status, field):
    refusal = status, {"detail": [{"msg": "Not permitted", "loc": ["body", field]}]}
    with replying(refusal, said("OK"), thinking=False) as (settings, sent):
        assert reply_of(settings).text == "OK"
    assert [field in each for each in sent] == [True, False]


def test_counts_that_are_repeated_are_counted_once():
    events = [
        chunk({"role": "assistant", "content": "O"}, usage=USAGE),
        chunk({"content": "K"}, "stop", usage=USAGE),
    ]
    with replying(events) as (settings, _):
        assert reply_of(settings).tokens == 55


def test_a_stream_with_no_finish_reason_is_whole_only_if_it_closes_with_its_counts():
    begun = chunk({"role": "assistant", "content": "OK"}, usage=USAGE)
    with replying([begun, {"choices": [], "usage": USAGE}], [begun]) as (settings, _):
        assert reply_of(settings).text == "OK"
        with pytest.raises(ChatError, match="broke off"):
            reply_of(settings)


def test_a_thinking_model_behind_a_gateway_has_room_to_reply():
    with replying(said("OK"), model="anthropic/claude-sonnet-5.5") as (settings, sent):
        reply_of(settings)
    assert sent[0]["max_tokens"] == 32_000


@pytest.mark.parametrize(
    ("seconds", "deadline", "keeps_tools"), [(4, 300, True), (150, 750, False)]
)
def test_a_slow_model_gets_more_time_and_the_pipeline(seconds, deadline, keeps_tools):
    chosen = Settings(**Trial(Settings(model="m"), lambda news: None).settings_for(seconds))
    assert (chosen.deadline_seconds, chosen.model_calls_tools) == (deadline, keeps_tools)
    assert chosen.model_timeout >= 2 * seconds
