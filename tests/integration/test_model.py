"""The pipeline with a chat model, and a failing provider, through the real server."""

import threading

import pytest
from langgraph_sdk import get_sync_client

from citewise import Draft
from citewise.answering.markdown import without_footer
from tests.support.loopback import eventually
from tests.support.provider import KEY, citing, judging, stream

STRONG = "How long is the warranty on a sensor?"
MIDDLING = "When would we get our money back?"
PIPELINE = {"strategy": "pipeline"}
STRICT = {"score_threshold": 1}  # So that no score counts as strong.
HOPELESS = "Who won the World Cup in 2018?"
TRUE = "Every sensor has a warranty of 24 months from the date of delivery <24 months>."
QUOTE = "Every sensor has a warranty of 24 months from the date of delivery."
REFUND = citing("Refunds reach the original payment method within ten working days <Refunds>.")


@pytest.fixture
def client(client, monkeypatch):
    def in_the_pipeline(method):
        return lambda question, context={}, **more: method(
            question, context=PIPELINE | context, **more
        )

    for name in ("ask", "stream"):
        monkeypatch.setattr(client, name, in_the_pipeline(getattr(client, name)))
    return client


@pytest.fixture
def sdk(model_server):
    with get_sync_client(url=model_server.url, api_key=None) as sdk:
        yield sdk


def test_strong_evidence_costs_one_call_and_the_citation_has_the_supporting_words(client, provider):
    provider.script(answer=citing(TRUE))
    *events, answer = client.stream(STRONG)
    assert answer.answer == f"{QUOTE} [1]"
    assert [(c.source, c.quote) for c in answer.citations] == [("warranty-and-returns.md", QUOTE)]
    assert (provider.steps, answer.llm_calls, answer.tokens, answer.warnings) == (
        ["answer"],
        1,
        110,
        [],
    )
    assert any(isinstance(event, Draft) and event.text.startswith("Every") for event in events)


def test_weak_evidence_is_rewritten_and_answered_in_two_calls(client, provider):
    provider.script(
        rewrite='Sure:\n```json\n{"queries": ["refund time", "退款时间"]}\n```', answer=REFUND
    )
    answer = client.ask(MIDDLING, context=STRICT)
    assert (answer.status, answer.retry_count, provider.steps) == (
        "answered",
        1,
        ["rewrite", "answer"],
    )
    assert (answer.original_query, answer.current_query) == (MIDDLING, "退款时间")
    shown = provider.prompt("rewrite")
    assert all(part in shown for part in ("温室灌溉指南", "Chinese"))
    assert "<sources>" not in shown, "only titles and headings are needed"


def test_rewrites_never_repeat(client, provider, sdk):
    question = "Is fault PPR-1000 serious?"
    provider.script(
        rewrite={"queries": [question.upper(), "fault codes", "Fault codes!"]}, answer="NONE"
    )
    answer = client.ask(question, context={"max_retries": 1})
    searched = sdk.threads.get_state(answer.thread_id)["values"]["search"]["searched"]
    assert searched == [question, "fault codes"]


@pytest.mark.parametrize("reply", ["I think maybe", {"route": ["chat"], "queries": 7}])
def test_queries_that_cannot_be_read_are_made_by_rule(client, provider, reply):
    provider.script(rewrite=reply, answer=REFUND)
    assert client.ask(MIDDLING, context=STRICT).status == "answered"


def test_a_follow_up_is_searched_standing_alone_and_sees_only_the_last_turns(client, provider):
    turns = ("first thing", "second thing", "third thing", "Tell me about base stations")
    history = [{"role": role, "content": text} for text in turns for role in ("user", "assistant")]
    provider.script(
        rewrite={"queries": ["How long is the cover for base stations?"]},
        answer=citing("Base stations are covered for 36 months <36 months>."),
    )
    answer = client.ask("And the cover is how long?", history=history)
    assert (answer.status, answer.llm_calls, answer.retry_count) == ("answered", 2, 1)
    assert answer.current_query == "How long is the cover for base stations?"
    assert "second thing" in provider.prompt("rewrite")
    assert "first thing" not in provider.prompt("rewrite")
    assert "Question: And the cover is how long?" in provider.prompt("answer")


def test_a_model_cannot_swap_the_question_for_one_that_it_can_answer(client, provider):
    provider.script(rewrite={"queries": [STRONG]}, answer="NONE")
    answer = client.ask(HOPELESS, history=[{"role": "user", "content": "Earlier question"}])
    assert (answer.status, f"Question: {HOPELESS}" in provider.prompt("answer")) == (
        "unknown",
        True,
    )


@pytest.mark.parametrize("question", [STRONG, MIDDLING, HOPELESS])
def test_what_cannot_be_answered_costs_at_most_six_calls(client, provider, question):
    searches = tuple(
        {"queries": [query]} for query in ("番茄浇水", "Tampere radio", "报销", "gasket")
    )
    provider.script(rewrite=searches, answer="NONE")
    answer = client.ask(question, context=STRICT)
    assert answer.status == "unknown"
    assert answer.llm_calls == len(provider.steps) <= 6
    assert "answer" in provider.steps, "no score keeps the evidence from the model"


@pytest.mark.parametrize("limit", [0, 1, 2, 3])
def test_the_call_budget_holds(client, provider, limit):
    provider.script(rewrite={"queries": ["refund"]}, answer="NONE", grade={"score": 0.3})
    answer = client.ask(MIDDLING, context=STRICT | {"max_llm_calls": limit, "grader": "model"})
    assert answer.status == "unknown"
    assert answer.llm_calls == len(provider.steps) <= limit
    assert ("answer" in provider.steps) == (limit > 0)


def test_the_deadline_ends_in_the_best_answer_so_far(client, provider):
    def trickle():
        for _ in range(100):
            yield {"content": "more "}
            threading.Event().wait(0.3)

    provider.script(answer=lambda request: stream(request, trickle()))
    answer = client.ask(STRONG, context={"deadline_seconds": 6, "top_k": 1})
    assert answer.citations[0].highlight == QUOTE
    assert "deadline" in answer.warnings[0], "a model that keeps talking is not silent"


def test_the_model_can_grade(client, provider):
    provider.script(grade={"score": 0.9}, answer=REFUND)
    answer = client.ask(MIDDLING, context={"score_threshold": 0.85, "grader": "model"})
    assert (answer.retrieval_score, provider.steps) == (0.9, ["grade", "answer"])
    provider.script(grade={"score": 7}, answer=citing(TRUE))
    assert "no usable grade" in client.ask(STRONG, context={"grader": "model"}).warnings[0]


def test_false_sentences_go_and_studio_sees_why(client, provider, sdk):
    provider.script(answer=citing(f"{TRUE} Base stations are covered for 99 months <36>."))
    answer = client.ask(STRONG)
    assert answer.answer == f"{QUOTE} [1]"
    assert answer.warnings == ["1 of 2 sentences were removed as unsupported."]
    assert provider.steps == ["answer", "answer"], "a no is never put to the judge"
    kept, removed = sdk.threads.get_state(answer.thread_id)["values"]["verdicts"]
    assert (kept["kept"], removed["code"]) == (True, "no")
    assert removed["reason"].startswith("99 months is in none of the sources")


@pytest.mark.parametrize(
    ("judge", "kept"),
    [
        (judging(True), True),
        (judging(False), False),
        ("They look fine.", False),
        ({"1": "true", "2": 1, "3": False}, False),
        ({"1": True, "2": True, "3": True}, False),
    ],
    ids=["accepts", "rejects", "unreadable", "not booleans", "accepts even the control"],
)
def test_doubts_go_to_one_call(client, provider, judge, kept):
    draft = (
        f"{TRUE} 传感器的保修期为24个月<24 months>。 The warranty "
        "excludes cracked tips and flood damage <flood>."
    )
    provider.script(answer=citing(draft), judge=judge)
    answer = client.ask(STRONG)
    assert provider.steps[:2] == ["answer", "judge"]
    assert ("保修期" in answer.answer, "excludes" in answer.answer) == (kept, kept)


def test_a_false_answer_falls_back_to_quotations(client, provider):
    provider.script(answer="It lasts 99 years [1].")
    answer = client.ask(STRONG)
    assert answer.citations[0].highlight == QUOTE
    assert "this one is quoted" in answer.warnings[-1]


def test_with_nothing_left_and_weak_evidence_it_does_not_know(client, provider):
    provider.script(rewrite={}, answer="It takes 99 years [1].")
    assert client.ask(MIDDLING, context=STRICT).status == "unknown"


@pytest.mark.parametrize(
    ("failure", "cause", "requests"),
    [
        (401, "the key was refused", 1),
        (400, "HTTP 400", 1),
        (429, "rate limit", 2),
        (503, "HTTP 503", 2),
        ("", "was empty", 2),
        ("<think>I never finish", "was empty", 2),
        (lambda request: stream(request, [{"content": None}]), "was empty", 2),
        (lambda request: stream(request, [{"content": "Every sensor"}], "length"), "cut off", 1),
        (lambda request: stream(request, [{"content": "Every sensor"}], None), "broke off", 2),
        (lambda request: stream(request, [{"content": " " * 50}] * 999), "would not end", 1),
        (lambda request: threading.Event().wait(6) or None, "timed out", 1),
    ],
)
def test_a_failing_provider_gives_quotations_and_the_cause(
    client, provider, failure, cause, requests
):
    provider.script(answer=failure)
    answer = client.ask(STRONG)
    assert answer.citations[0].highlight == QUOTE
    assert cause in answer.warnings[0]
    assert answer.llm_calls == len(provider.steps) == requests
    assert KEY not in answer.model_dump_json()


@pytest.mark.parametrize(
    "thinking", ["<think>Maybe 99 years.</think>\n", "Maybe 99 years.</think>"]
)
def test_a_brief_failure_is_retried_and_thinking_is_dropped(client, provider, thinking):
    provider.script(answer=(500, lambda request: thinking + citing(TRUE)(request)))
    answer = client.ask(STRONG)
    assert (answer.answer, answer.warnings) == (f"{QUOTE} [1]", [])
    [request, _] = provider.requests["answer"]
    assert request["max_tokens"] == 2048
    assert "response_format" not in request


def test_only_the_checked_answer_reaches_the_messages_stream(provider, sdk):
    provider.script(answer=citing(f"{TRUE} It lasts 99 years [1]."))
    question = {"messages": [{"role": "user", "content": STRONG}]}
    parts = list(
        sdk.runs.stream(
            None, "agent", input=question, context=PIPELINE, stream_mode="messages-tuple"
        )
    )
    said = [part.data[0]["content"] for part in parts if part.event == "messages"]
    assert list(map(without_footer, said)) == [f"{QUOTE} [1]"]


def test_a_cancel_leaves_no_draft_in_the_thread_and_the_turn_can_be_resumed(client, provider, sdk):
    release = threading.Event()

    def stalls():
        yield {"content": "It lasts 99 years"}
        release.wait(4)

    provider.script(answer=(lambda request: stream(request, stalls()), citing(TRUE)))
    thread = client.create_thread().id
    events = client.stream(STRONG, thread_id=thread)
    assert next(event for event in events if isinstance(event, Draft)).text == "It lasts 99 years"
    events.close()
    eventually(lambda: sdk.runs.list(thread)[0]["status"] == "interrupted")
    release.set()
    eventually(lambda: sdk.threads.get(thread)["status"] != "busy")
    assert [message.role for message in client.messages(thread)] == ["user"]
    *steps, answer = client.stream_resume(thread)
    assert {step.step for step in steps if hasattr(step, "step")} == {"generate", "verify"}
    assert answer.status == "answered"


def test_prompts_can_be_edited_and_model_calls_are_traced_without_keys(
    client, provider, model_server
):
    provider.script(other=citing(TRUE))
    answer = client.ask(STRONG, context={"answer_prompt": "Be brief {really}."})
    assert provider.requests["other"][0]["messages"][0]["content"] == "Be brief {really}."
    runs = eventually(lambda: model_server.traces.finished(answer.run_id))
    assert [run["run_type"] for run in runs].count("llm") == 1
    assert b"secret-for" not in b"".join(model_server.traces.bodies)


def test_each_document_is_checked_and_cited(client, provider):
    draft = (
        "- Kilnmoor Works is based in Porto <Porto>.\n- The "
        "ceramic tip is supplied by Kilnmoor Works <supplied>."
    )
    provider.script(answer=citing(draft), judge=judging(True))
    answer = client.ask("Which documents mention Kilnmoor Works?")
    assert {c.source for c in answer.citations} == {"suppliers.txt", "ts-200-manual.md"}
