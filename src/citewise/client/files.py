"""Large files to and from a server, a part at a time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio

from citewise.errors import UsageError

_PART_BYTES = 1 << 20


async def save_whole(parts: AsyncIterator[bytes], file: Path) -> None:
    """A transfer that breaks off leaves any earlier file as it was."""
    partial = anyio.Path(file.with_name(f"{file.name}.partial"))
    try:
        async with await partial.open("wb") as output:
            async for part in parts:
                await output.write(part)
        await partial.replace(file)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Choose another place.") from error
    finally:
        if await partial.exists():
            await partial.unlink()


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
