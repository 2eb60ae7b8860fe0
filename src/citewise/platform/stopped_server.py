"""A stopped server's list of threads. It has a copy of each one's messages."""

import os
import pickle
import subprocess
import sys
import uuid
from pathlib import Path

from citewise.core.child import PYTHON_MODULE
from citewise.core.errors import StoreError

_LIST = Path("server", ".langgraph_api", ".langgraph_ops.pckl")
# The list holds the server's own classes, which cannot be imported without these.
_SERVER_SETTINGS = {"REDIS_URI": "fake", "DATABASE_URI": ":memory:"}


def unlist(home: Path, thread_id: str) -> None:
    """In a child process, because importing those classes changes the environment."""
    file = home / _LIST
    if file.exists():
        command = [*PYTHON_MODULE, __name__, str(file), thread_id]
        environment = os.environ | _SERVER_SETTINGS
        if subprocess.run(command, env=environment, capture_output=True, check=False).returncode:
            raise StoreError(
                f"The conversation was cleared, but a copy may remain in {file}. "
                "Start `citewise serve` once to remove it, or delete that file."
            )


def _rewrite(file: Path, thread_id: uuid.UUID) -> None:
    listed = pickle.loads(file.read_bytes())
    for kind in ("threads", "runs"):
        listed[kind] = [each for each in listed[kind] if each["thread_id"] != thread_id]
    staged = file.with_name(f"{file.name}.tmp")  # The server's name for it, which a kill may leave.
    staged.write_bytes(pickle.dumps(listed))
    staged.replace(file)


if __name__ == "__main__":
    _rewrite(Path(sys.argv[1]), uuid.UUID(sys.argv[2]))
