"""Through the `openai` package, the MCP SDK's client, and the calls that LangChain's pages make."""

import asyncio
import json
import os

import httpx
import openai
import pytest
from langgraph_sdk import get_sync_client
from mcp import Client, StdioServerParameters

from citewise import Library
from citewise.server.routes.openai import ChatMessage
from tests.support.paths import EXAMPLES
from tests.support.provider import call
from tests.support.servers import CITEWISE, KEYS

WHERE = "Where is Brackwater Radio?"


def chat(server, key="none"):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0)


def user(content):
    return {"role": "user", "content": content}


def test_a_completion_has_its_sources_streamed_or_not_and_follows_up(dev_server):
    create, history = chat(dev_server).chat.completions.create, [user(WHERE)]
    reply = create(model="citewise", messages=history, temperature=2, extra_body={"unheard_of": 1})
    text = reply.choices[0].message.content
    assert "\n- [1] suppliers.txt" in text
    assert reply.citations[0]["quote"] in text.replace("**", "")
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    history += [
        {"role": "assistant", "content": text},
        user([{"type": "text", "text": "When was it founded?"}, picture]),
    ]
    chunks = list(create(model="citewise", messages=history, stream=True))
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert ("2004" in streamed, "attached file was not read" in streamed) == (True, True)
    assert chunks[-1].citations[0]["source"] == "suppliers.txt"


@pytest.mark.parametrize("ending", ["\n{}", "<user_query>\n{}\n</user_query>\n\n{}"])
def test_an_attachment_that_open_webui_pastes_in_is_not_the_question(dev_server, ending):
    attached = f'<context>\n<source id="1">{"Tractors are green. " * 200}</source>\n</context>\n'
    message = user(f"### Task:\nUse the context.\n\n{attached}{ending.format(WHERE, WHERE)}")
    reply = chat(dev_server).chat.completions.create(model="citewise", messages=[message])
    assert reply.citations[0]["source"] == "suppliers.txt"
    assert "attached file was not read" in reply.warnings[0]


def test_a_question_about_a_context_element_is_left_whole():
    asked = "Is <context><source>a</source></context> valid in a Qt file?"
    assert ChatMessage(role="user", content=asked).text == asked


@pytest.mark.parametrize(("key", "wanted"), [("title", "Is it red?"), ("tags", [])])
def test_a_chat_programs_chores_are_not_questions(dev_server, key, wanted):
    task = f'### Task:\nReply as {{"{key}": 1}}\n<chat_history>\nUSER: Is it red?\n'
    task += "ASSISTANT: " + "a" * 5000
    reply = chat(dev_server).chat.completions.create(model="citewise", messages=[user(task)])
    assert json.loads(reply.choices[0].message.content) == {key: wanted}


def test_keys_and_errors_are_as_openai_has_them(team_server):
    rita = chat(team_server, KEYS["rita"])
    assert [model.id for model in rita.models.list()] == ["kitchen"]
    for client, model, messages, error in (
        (chat(team_server), "kitchen", [user("hi")], openai.AuthenticationError),
        (rita, "citewise", [user("hi")], openai.PermissionDeniedError),
        (chat(team_server, KEYS["ada"]), "gpt-4", [user("hi")], openai.NotFoundError),
        (rita, "kitchen", [], openai.BadRequestError),
    ):
        with pytest.raises(error) as raised:
            client.chat.completions.create(model=model, messages=messages)
        assert set(raised.value.body) == {"message", "type", "code", "param"}
    reply = rita.chat.completions.create(model="kitchen", messages=[user("Is the kettle red?")])
    assert "kitchen.md" in reply.choices[0].message.content


def test_an_outage_is_an_error_even_when_streaming(model_server, provider):
    provider.script(plan=([call("broken")], "NONE"))
    with pytest.raises(openai.InternalServerError, match="database is down"):
        chat(model_server).chat.completions.create(
            model="citewise", messages=[user("Zxqv the wibble?")], stream=True
        )


def test_an_earlier_question_can_be_edited_and_an_earlier_answer_made_again(dev_server):
    def texts(values):
        return [message["content"] for message in values["messages"]]

    with get_sync_client(url=dev_server.url, api_key=None) as sdk:
        thread = sdk.threads.create()["thread_id"]
        for question in (WHERE, "hello", "thanks", "bye"):
            whole = sdk.runs.wait(thread, "agent", input={"messages": [user(question)]})
        assert "[1] suppliers.txt" in texts(whole)[1]
        history = sdk.threads.get_history(thread, limit=100)[::-1]

        def before(index):  # As the pages choose it: the parent of the first state with a message.
            states = (each for each in history if len(each["values"].get("messages", [])) > index)
            return next(states)["parent_checkpoint"]

        edit = {"messages": [user("thank you")]}
        edited = sdk.runs.wait(thread, "agent", input=edit, checkpoint=before(2))
        assert texts(edited) == [*texts(whole)[:2], "thank you", "Glad to help."]
        assert texts(sdk.runs.wait(thread, "agent", checkpoint=before(3))) == texts(whole)[:4]
        assert len(texts(sdk.runs.wait(thread, "agent", input=edit, checkpoint=before(0)))) == 2


def test_studios_regions_are_admitted_and_another_origin_is_logged_with_the_cure(dev_server):
    origins = ("https://apac.smith.langchain.com", "https://aws.smith.langchain.com", "app://chat")
    replies = [httpx.get(f"{dev_server.url}/info", headers={"Origin": each}) for each in origins]
    assert [reply.status_code for reply in replies] == [200, 200, 403]
    assert "'app://chat'. If it is yours, add it to CITEWISE_ALLOWED_ORIGINS" in dev_server.output()


async def through_mcp(home, meanwhile):
    environment = os.environ | {"CITEWISE_HOME": str(home)}
    command = StdioServerParameters(
        command=CITEWISE[0], args=[*CITEWISE[1:], "mcp"], env=environment
    )
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        assert [(t.name, t.annotations.read_only_hint) for t in tools] == [
            (name, True)
            for name in ("ask", "search", "search_exact", "compare", "read", "list_documents")
        ]
        asked = await client.call_tool("ask", {"question": WHERE}, progress_callback=note)
        assert asked.structured_content["citations"][0]["source"] == "suppliers.txt"
        assert progress
        meanwhile()
        found = await client.call_tool("search", {"query": "How long is the warranty?"})
        hit = found.structured_content["passages"][0]
        read = await client.call_tool("read", {key: hit[key] for key in ("source", "heading")})
        assert hit["text"] in read.structured_content["text"]
        assert (await client.call_tool("list_documents")).structured_content["total"] >= 5
        missing = await client.call_tool("read", {"source": "zxqv.md"})
        assert (missing.is_error, "Choose from" in missing.content[0].text) == (True, True)


@pytest.mark.slow
def test_mcp_without_a_server_leaves_the_index_free_between_calls(home):
    def ingest():
        with Library() as library:
            library.ingest(EXAMPLES)

    ingest()
    asyncio.run(through_mcp(home, ingest))


def test_mcp_goes_through_a_running_server(dev_server):
    asyncio.run(through_mcp(dev_server.home, lambda: None))
