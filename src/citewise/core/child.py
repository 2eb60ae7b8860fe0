"""Run calls in a child process: a request in and a reply out, over its standard pipes.

multiprocessing would import the user's main script again, and its pools cannot stop one call
that has gone silent while letting a long but lively one go on.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import IO, Any, Literal, cast

from citewise.core.errors import CitewiseError

# -P: a file in the user's current folder must not shadow a module.
PYTHON_MODULE = (sys.executable, "-P", "-m")

Message = tuple[Literal["call", "result", "error", "beat", "closed"], Any]
Messages = queue.SimpleQueue[Message]

_send: ContextVar[Callable[[Message], None] | None] = ContextVar("send", default=None)


class Child:
    """For one thread at a time. It starts on first use, and again if it has died."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command, self._replies = command, Messages()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def call(
        self,
        *request: object,
        patience: float | None = None,
        on_beat: Callable[[float], None] = lambda share: None,
    ) -> Any:
        """Raises ChildProcessError if it dies, and TimeoutError after `patience` silent seconds."""
        try:
            self._send(("call", request))
            while (reply := self._replies.get(timeout=patience))[0] == "beat":
                on_beat(reply[1])
            if reply[0] == "closed":
                raise ChildProcessError
        except BaseException as error:
            self.kill()  # Its late reply would be taken for the next one.
            self.close()
            if isinstance(error, queue.Empty):
                raise TimeoutError from None
            raise
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def kill(self) -> None:
        """From any thread. A call in progress then fails."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError):
                cast(IO[bytes], process.stdin).close()
            process.wait()

    def _send(self, message: Message) -> None:
        if self._process is None or self._process.poll() is not None:
            self.close()
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
            self._replies = _listening(cast(IO[bytes], self._process.stdout))
        requests, data = cast(IO[bytes], self._process.stdin), pickle.dumps(message)
        with suppress(OSError):  # A child that died is noticed when its output closes.
            requests.write(data)
            requests.flush()


def serve(handle: Callable[..., object], finishes_its_call: bool) -> None:
    """The child's loop, until its parent closes it or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when this process ends.
    gc.set_threshold(200_000, 20, 100)  # Its caches hold many objects, and few of them die.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may land among the replies.
    # On Windows, importing NumPy deadlocks while a thread is reading standard input.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def send(message: Message) -> None:
        with suppress(OSError):  # The parent has gone, and the input closes next.
            replies.write(pickle.dumps(message))
            replies.flush()

    _send.set(send)
    requests = _listening(pipe, exits=not finishes_its_call)
    while (request := requests.get())[0] == "call":
        try:
            send(("result", handle(*request[1])))
        except CitewiseError as error:
            send(("error", error))
    with suppress(OSError):
        replies.close()


def beat(share_done: float = 0.0) -> None:
    """A sign of life from a long call. It does nothing outside a child."""
    if send := _send.get():
        send(("beat", share_done))


def _listening(pipe: IO[bytes], exits: bool = False) -> Messages:
    """Pipes have no timeout on Windows, and queues do."""
    messages = Messages()

    def forward() -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
        if exits:
            os._exit(0)
        messages.put(("closed", None))

    threading.Thread(target=forward, daemon=True).start()
    return messages
