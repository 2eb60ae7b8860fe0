"""Large files to and from a server, a part at a time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from citewise.errors import UsageError
from citewise.library.whole_file import replacing

_PART_BYTES = 1 << 20


async def save_whole(parts: AsyncIterator[bytes], file: Path) -> None:
    """A transfer that breaks off leaves any earlier file as it was."""
    with replacing(file) as partial:
        async with await anyio.open_file(partial, "wb") as output:
            async for part in parts:
                await output.write(part)


@asynccontextmanager
async def opened(file: Path) -> AsyncIterator[AsyncIterator[bytes]]:
    try:
        source = await anyio.open_file(file, "rb")
    except OSError as error:
        raise UsageError(f"Cannot open {file}: {error.strerror}. Check the path.") from error

    async def parts() -> AsyncIterator[bytes]:
        while part := await source.read(_PART_BYTES):
            yield part

    async with source:
        yield parts()
