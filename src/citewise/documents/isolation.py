"""Read files in child processes, so that a reader that crashes or hangs costs only its file."""

import os
import pkgutil
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar, cast

from citewise.core.child import PYTHON_MODULE, Child, serve
from citewise.core.errors import UnreadableFileError
from citewise.core.items import Area
from citewise.core.messages import notice
from citewise.documents.document import Document, Surroundings

if TYPE_CHECKING:
    from citewise.documents.formats.pdf.preview import Preview
    from citewise.language.terms import Weights

Result = TypeVar("Result")

COMMAND = (*PYTHON_MODULE, "citewise.documents.isolation")
SIZE = min(4, os.cpu_count() or 1)  # With OCR, each takes hundreds of megabytes.
SILENCE_SECONDS = 120.0
_MORE_SECONDS_PER_MEGABYTE = 5


class IsolatedReader(Child):
    def __init__(self) -> None:
        super().__init__(COMMAND)

    def read(
        self,
        name: str,
        data: bytes,
        on_beat: Callable[[float], None],
        beside: Surroundings | None = None,
    ) -> Document:
        function = "documents.readers:read_document"
        return cast(Document, self._run(len(data), function, name, data, beside, on_beat=on_beat))

    def preview(
        self, data: bytes, page: int, quote: str, before: str, stored: Sequence[Area]
    ) -> "Preview":
        function = "documents.formats.pdf.preview:preview"
        return cast("Preview", self._run(len(data), function, data, page, quote, before, stored))

    def weigh(self, texts: list[str]) -> "list[Weights]":
        size = sum(map(len, texts))
        return cast("list[Weights]", self._run(size, "language.terms:weights_of", texts))

    def _run(self, size: int, *request: object, **options: Any) -> object:
        patience = SILENCE_SECONDS + _MORE_SECONDS_PER_MEGABYTE * size / 1e6
        try:
            return self.call(*request, patience=patience, **options)
        except TimeoutError:
            raise UnreadableFileError(
                notice("reader_stalled", f"{patience:.0f}").then(notice("save_or_export_again"))
            ) from None
        except ChildProcessError:
            raise UnreadableFileError(
                notice("reader_crashed").then(notice("save_or_export_again"))
            ) from None


class ReaderPool:
    """Readers that work side by side. Each starts only when the others are busy."""

    def __init__(self) -> None:
        self._readers = [IsolatedReader() for _ in range(SIZE)]
        self._idle: queue.LifoQueue[IsolatedReader] = queue.LifoQueue()
        for reader in self._readers:
            self._idle.put(reader)
        self._threads = ThreadPoolExecutor(SIZE, "reading")

    def submit(self, work: Callable[[IsolatedReader], Result]) -> Future[Result]:
        return self._threads.submit(self._with_a_reader, work)

    def close(self) -> None:
        """Drops the work that is left. The pool can be used again."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for reader in self._readers:
            reader.kill()
        self._threads.shutdown()
        for reader in self._readers:
            reader.close()
        self._threads = ThreadPoolExecutor(SIZE, "reading")

    def _with_a_reader(self, work: Callable[[IsolatedReader], Result]) -> Result:
        reader = self._idle.get()
        try:
            return work(reader)
        finally:
            self._idle.put(reader)


def handle(function: str, *arguments: object) -> object:
    try:
        return pkgutil.resolve_name(f"citewise.{function}")(*arguments)
    except UnreadableFileError as error:
        raise UnreadableFileError(error.notice) from None
    except MemoryError:
        raise UnreadableFileError(notice("file_needs_memory").then(notice("split_it"))) from None
    except Exception as error:  # noqa: BLE001 - A damaged file can fail anywhere in its parser.
        cause = f"{type(error).__name__}: {error}"[:120]
        raise UnreadableFileError(
            notice("file_damaged", cause).then(notice("save_or_export_again"))
        ) from None


if __name__ == "__main__":
    serve(handle, finishes_its_call=False)
