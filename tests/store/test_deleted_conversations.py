"""SQLite keeps stale bytes between a page's rows, which deleting a row does not clear."""

import asyncio

import pytest

from citewise.store.conversations import FILE_NAME, open_checkpointer
from tests.support.disk import files_holding

PAGE, STALE = 4096, "a-stale-copy"


def test_a_deletion_clears_the_unused_space_in_pages(tmp_path):
    async def delete():
        async with open_checkpointer(tmp_path) as saver:
            await saver.adelete_thread("gone")

    asyncio.run(delete())
    with (tmp_path / FILE_NAME).open("r+b") as file:
        file.seek(-PAGE // 2, 2)
        file.write(STALE.encode())
    assert files_holding(tmp_path, STALE)
    asyncio.run(delete())
    assert not files_holding(tmp_path, STALE)


@pytest.mark.parametrize("delay", [0.05, 3600])
def test_a_large_file_is_rewritten_once_for_many_deletions(tmp_path, monkeypatch, delay):
    monkeypatch.setattr("citewise.store.conversations._PAGES_REWRITTEN_AT_ONCE", 0)
    monkeypatch.setattr("citewise.store.conversations._REWRITE_DELAY_SECONDS", delay)
    statements = []

    async def delete():
        async with open_checkpointer(tmp_path) as saver:
            await saver.conn.set_trace_callback(statements.append)
            for name in "abc" if delay > 1 else "a":
                await saver.adelete_thread(name)
            while delay < 1 and "VACUUM" not in statements:
                await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(delete(), 30))
    assert statements.count("VACUUM") == 1
