"""Run citewise as users do, and watch the memory of it and its children."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

CITEWISE = (sys.executable, "-m", "citewise")


@dataclass
class Usage:
    seconds: float = 0.0
    megabytes: float = 0.0  # The peak.
    megabytes_now: float = 0.0
    output: str = ""
    url: str = ""


def measured(
    arguments: Sequence[str],
    home: Path,
    command: Sequence[str] = CITEWISE,
    source: Path | None = None,
) -> Usage:
    began = time.monotonic()
    with _watched([*command, *arguments], home, subprocess.PIPE, source) as (process, usage):
        usage.output = process.communicate()[0].decode("utf-8")
        usage.seconds = time.monotonic() - began
    if process.returncode not in (0, 3):
        sys.exit(f"{' '.join(arguments)} ended with status {process.returncode}")
    return usage


@contextmanager
def serving(home: Path) -> Iterator[Usage]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*CITEWISE, "serve", "--port", str(port)]
    with _watched(command, home, subprocess.DEVNULL) as (process, usage):
        usage.url = f"http://127.0.0.1:{port}"
        while not _is_up(usage.url):
            if process.poll() is not None:
                sys.exit("The server did not start.")
            time.sleep(0.2)
        yield usage


@contextmanager
def _watched(
    command: Sequence[str], home: Path, stdout: int, source: Path | None = None
) -> Iterator[tuple["subprocess.Popen[bytes]", Usage]]:
    environment = (
        os.environ | {"CITEWISE_HOME": str(home)} | ({"PYTHONPATH": str(source)} if source else {})
    )
    process = subprocess.Popen(command, env=environment, stdout=stdout, stderr=subprocess.DEVNULL)
    usage = Usage()

    def watch() -> None:
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = (parent, *parent.children(recursive=True))
                usage.megabytes_now = sum(each.memory_info().rss for each in family) / 1e6
                usage.megabytes = max(usage.megabytes, usage.megabytes_now)
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield process, usage
    finally:
        process.terminate()
        process.wait()


def _is_up(url: str) -> bool:
    try:
        return httpx.get(f"{url}/ok").is_success
    except httpx.TransportError:
        return False
