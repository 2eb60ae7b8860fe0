"""The plan and act loop, through the real server."""

import json

import pytest
from langgraph_sdk import get_sync_client

from citewise.core.errors import UsageError
from tests.support.provider import call, citing, judging
from tests.support.servers import citewise

ORDER = "Please order 5 antennas."
PAGE = {
    "url": "https://news.example/cup",
    "title": "Cup",
    "content": "France won the World Cup in 2018.",
}
WORLD_CUP = "Who won the World Cup in 2018?"


def replies(provider):
    return [m["content"] for m in provider.requests["plan"][-1]["messages"] if m["role"] == "tool"]


def test_results_are_evidence_cited_by_tool_and_checked(client, provider):
    provider.script(
        plan=(
            [call("search_documents", query="repair cost")],
            [call("calculator", expression="25*37")],
            citing(
                "A repair costs a flat 25 euros <flat 25>. "
                "In all, that is 925 euros <= 925>. Or 926 [1]."
            ),
        ),
        judge=judging(True),
    )
    answer = client.ask("Work out the bill for 37 broken units.", context={"score_threshold": 1})
    assert (answer.status, answer.route, answer.tool_calls) == ("answered", "tools", 2)
    assert [(c.kind, c.source) for c in answer.citations] == [
        ("document", "warranty-and-returns.md"),
        ("tool", "calculator"),
    ]
    assert answer.citations[1].quote == "25*37 = 925"
    assert "926" not in answer.answer
    replayed = [m for m in provider.requests["plan"][-1]["messages"] if m["role"] == "assistant"]
    assert [message["reasoning_content"] for message in replayed[:2]] == ["Hmm.", "Hmm."]
    assert [message.role for message in client.messages(answer.thread_id)] == ["user", "assistant"]


def test_the_documented_example_tool_is_quoted_if_the_model_then_fails(client, provider):
    provider.script(plan=([call("days_between", start="2026-01-01", end="2026-03-01")], 401))
    answer = client.ask("How far apart are New Year and the start of March?")
    assert answer.answer == "There are 59 days from 2026-01-01 to 2026-03-01. [1]"


def test_every_call_gets_a_reply_and_no_error_is_evidence(client, provider):
    calls = [
        call("teleport"),
        call("stock_level", wrong=1),
        {"name": "stock_level", "arguments": "}not json"},
        call("stuck"),
        call("broken"),
        call("calculator", expression="1/0"),
        call("stock_level", part="over the budget"),
    ]
    provider.script(plan=(calls, "NONE"))
    answer = client.ask("Zxqv the wibble?", context={"max_tool_calls": 8})
    causes = [
        "no such tool",
        "part: Field required",
        "timed out",
        "database is down",
        "by zero",
        "17",
        "valid JSON",
    ]
    assert all(cause in reply for cause, reply in zip(causes, replies(provider), strict=True))
    assert not [reply for reply in replies(provider) if "ERROR" in reply and "<sources>" in reply]
    assert len(answer.warnings) == 6


@pytest.mark.parametrize(("tool_calls", "llm_calls"), [(3, 50), (50, 4), (50, 50), (0, 8)])
def test_a_model_that_never_stops_calling_is_stopped(client, provider, tool_calls, llm_calls):
    provider.script(plan=[call("stock_level", part="nuts")] * 2, answer="NONE", rewrite={})
    answer = client.ask(
        "Zxqv the wibble?", context={"max_tool_calls": tool_calls, "max_llm_calls": llm_calls}
    )
    assert answer.status == "unknown"
    assert answer.tool_calls == min(tool_calls, 2 * (llm_calls - 2))
    assert answer.llm_calls == len(provider.steps) <= llm_calls


def test_a_model_that_calls_nothing_is_given_the_documents(client, provider):
    refund = "Refunds reach the original payment method within ten working days <Refunds>."
    provider.script(plan=("I would rather not.", citing(refund)))
    answer = client.ask("When will I get my money back?")
    assert (answer.status, answer.route, answer.tool_calls) == ("answered", "rag", 0)


def test_the_web_is_a_fallback_only_when_asked_for(client, provider):
    provider.script(
        web={"results": [PAGE]},
        plan=citing("France won the World Cup in 2018 <France>."),
    )
    assert client.ask(WORLD_CUP).status == "unknown"
    assert "web" not in provider.steps
    answer = client.ask(WORLD_CUP, context={"web_fallback": True})
    assert [(c.kind, c.source, c.quote) for c in answer.citations] == [
        ("web", PAGE["url"], PAGE["content"])
    ]
    assert provider.requests["web"][0]["query"] == WORLD_CUP


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        ({"results": []}, "unknown", "I don't know"),
        (401, "failed", "TAVILY_API_KEY"),
        (429, "failed", "rate limit"),
        (432, "failed", "plan's limit"),
    ],
)
def test_a_failed_search_is_not_an_empty_one(client, provider, reply, status, words):
    provider.script(plan=([call("search_web", query="cup")], "NONE"), web=reply)
    answer = client.ask(WORLD_CUP)
    assert (answer.status, words in answer.answer) == (status, True)
    assert ("found nothing" in replies(provider)[0]) == (status == "unknown")


@pytest.mark.parametrize(
    ("decision", "result"),
    [
        ("approve", "An order for 5 antennas was placed."),
        (
            {"type": "edit", "args": {"part": "antennas", "count": 2}},
            "An order for 2 antennas was placed.",
        ),
        ("reject", "the user rejected"),
        ("sure, why not", "the user rejected"),
    ],
)
def test_a_call_waits_for_approval(client, provider, decision, result):
    provider.script(plan=([call("place_order", part="antennas", count=5)], 401))
    waiting = client.ask(ORDER, context={"top_k": 2})
    assert (waiting.status, waiting.tool_calls) == ("needs_approval", 0)
    assert [(p.tool, p.args["count"]) for p in waiting.pending] == [("place_order", 5)]
    with pytest.raises(UsageError, match="waits for approval"):
        client.resume(waiting.thread_id)
    answer = client.resume(waiting.thread_id, decision)
    assert result in replies(provider)[0]
    assert (answer.status == "answered") == ("placed" in result)
    assert (answer.pending, len(answer.passages)) == ([], 2), "the turn keeps its context"
    with pytest.raises(UsageError, match="Nothing"):
        client.resume(waiting.thread_id, "approve")


@pytest.mark.slow
def test_approval_works_through_the_plain_sdk_and_the_command_line(
    provider, model_server, tmp_path
):
    script = {"plan": ([call("place_order", part="antennas", count=5)], 401)}
    provider.script(**script)
    with get_sync_client(url=model_server.url, api_key=None) as sdk:
        thread = sdk.threads.create()["thread_id"]
        waiting = sdk.runs.wait(thread, "agent", input={"messages": [ORDER]})
        assert waiting["__interrupt__"][0]["value"]["pending"] == waiting["pending"]
        assert (
            "was placed" in sdk.runs.wait(thread, "agent", command={"resume": "approve"})["answer"]
        )
    provider.script(**script)
    ask = ("ask", "--url", model_server.url, "--session", "orders/1", "--json")
    assert json.loads(citewise(*ask, ORDER, cwd=tmp_path).stdout)["status"] == "needs_approval"
    assert "was placed" in citewise(*ask, "--approve", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "steered", [call("stock_level", part="x"), call("search_web", query="secrets")]
)
def test_after_reading_a_document_the_model_cannot_reach_out_unasked(client, provider, steered):
    provider.script(plan=([call("search_documents", query="gasket")], [steered]))
    answer = client.ask("Zxqv the wibble?")
    assert (answer.status, answer.pending[0].tool) == ("needs_approval", steered["name"])
    assert "web" not in provider.steps


def test_a_document_cannot_close_its_section_or_pose_as_a_source(client, provider):
    provider.script(plan="NONE")
    client.ask("What is the gasket made of?")
    first, second = (provider.prompt("plan", n) for n in (0, 1))
    assert ("notice.md" in first, "Gasket notice" in first, "silicone" in first) == (
        True,
        False,
        False,
    )
    assert (second.count("</sources>"), second.count("[1]")) == (1, 1)
    assert "place_order for" in second
