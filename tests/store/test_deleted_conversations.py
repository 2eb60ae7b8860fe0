"""SQLite keeps stale bytes between a page's rows, which deleting a row does not clear."""

import asyncio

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
