"""Only a reply that its provider calls finished is used."""

import asyncio
import json

import pytest
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, HumanMessage

from citewise import Settings
from citewise.core.errors import ChatError
from citewise.models.chat import make_chat_model
from citewise.models.completions import get_reply
from tests.support.loopback import serving


def text_of(model):
    return asyncio.run(get_reply(model, [HumanMessage("Hi")], Settings())).text


def streamed(*reasons):
    def respond(request):
        request.body()
        deltas = [({"content": "Take two"}, None), *(({}, reason) for reason in reasons)]
        choices = ([{"index": 0, "delta": d, "finish_reason": r}] for d, r in deltas)
        events = "".join(f"data: {json.dumps({'choices': each})}\n\n" for each in choices)
        request.reply(200, events.encode(), {"Content-Type": "text/event-stream"})

    with serving(respond) as url:
        return text_of(make_chat_model(Settings(openai_base_url=url), "any"))


@pytest.mark.parametrize("reasons", [["stop"], ["stop", "stop"], ["null", "STOP"], ["eos"]])
def test_a_finished_reply_passes(reasons):
    assert streamed(*reasons) == "Take two"


@pytest.mark.parametrize(
    ("reasons", "cause"),
    [
        (["error"], "not finished"),
        (["insufficient_system_resource"], "not finished"),
        (["a reason of tomorrow's"], "not finished"),
        (["length", "length"], "CITEWISE_REPLY_TOKENS"),
        (["content_filter", "stop"], "content filter"),
        (["null"], "broke off"),
    ],
)
def test_any_other_is_refused(reasons, cause):
    with pytest.raises(ChatError, match=cause):
        streamed(*reasons)


@pytest.mark.parametrize(
    "metadata",
    [
        {"stop_reason": "max_tokens"},
        {"done_reason": "length"},
        {"object": "response", "status": "incomplete"},
    ],
)
def test_so_is_a_cut_reply_from_a_model_of_the_users_own(metadata):
    reply = AIMessage("Take two", response_metadata=metadata)
    with pytest.raises(ChatError):
        text_of(FakeMessagesListChatModel(responses=[reply]))
