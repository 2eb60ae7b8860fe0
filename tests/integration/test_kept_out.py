"""What was hidden or ignored stays out through a server and through MCP too."""

import asyncio
import os

import httpx
import openpyxl
from mcp import Client, StdioServerParameters

from citewise import connect
from tests.support.disk import canary, files_holding
from tests.support.office import mail, saved
from tests.support.paths import write
from tests.support.servers import CITEWISE


def test_an_ignored_attachment_is_not_read_kept_or_given_out(dev_server, docs):
    word, place = canary(), {"collection": "mails"}
    write(docs / ".citewiseignore", "pay.*")
    write(docs / "a.eml", mail({"pay.csv": word.encode(), "plan.txt": b"Paint the shed."}))
    with connect(dev_server.url, **place) as client:
        assert "pay.csv" in client.ingest(docs).warnings[0].reason
        [document] = client.documents()
        assert [client.search_exact(each).total for each in (word, "shed")] == [0, 1]
    original = httpx.get(f"{dev_server.url}/documents/{document.id}/original", params=place)
    assert (original.status_code, "attachment" in original.text) == (403, True)
    assert not files_holding(dev_server.home, word)


def test_no_tool_of_mcp_shows_a_hidden_sheet_or_column(dev_server, docs):
    word, book = canary(), openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Payroll")):
        for row in (["Person", "Note", "Desk"], ["Ida", word, "north"], ["Jo", word, "south"]):
            sheet.append(row)
    book.active.column_dimensions["B"].hidden, book["Payroll"].sheet_state = True, "hidden"
    with connect(dev_server.url, collection="desks") as client:
        client.ingest(write(docs / "desks.xlsx", saved(book)))
    calls = {
        "read": {"source": "desks.xlsx"},
        "search": {"query": "Ida's note"},
        "search_exact": {"text": "Ida"},
        "ask": {"question": "Which desk has Ida?"},
    }

    async def replies():
        settings = {"CITEWISE_HOME": str(dev_server.home), "CITEWISE_COLLECTION": "desks"}
        command = StdioServerParameters(
            command=CITEWISE[0], args=[*CITEWISE[1:], "mcp"], env=os.environ | settings
        )
        async with Client(command) as client:
            return [(await client.call_tool(*each)).model_dump_json() for each in calls.items()]

    assert [("north" in each, word in each) for each in asyncio.run(replies())] == [
        (True, False)
    ] * 4
