"""A workaround whose hook has gone stops the start, and says which."""

import subprocess
import sys

import pytest
from langgraph._internal import _constants

from citewise import build_graph
from citewise.core.errors import ServerError

# In a process of its own, as importing the server changes the environment.
WITHOUT = """
import asyncio, os, sys
os.environ.update(REDIS_URI="fake", DATABASE_URI=":memory:")
import langgraph_api.config as config
from langgraph_runtime_inmem import _persistence, database, ops
from citewise.core.errors import ServerError
from citewise.platform import dev_server, unasked_tracing

async def start():
    dev_server.install()
    unasked_tracing.undo()

kept = database.GlobalStore(filename="threads.pckl")
_persistence.register_persistent_dict(kept)
for owner, name in [(_persistence, "_stores"), (ops.Threads, "delete"), (ops.Runs, "next"),
                    (ops.Threads, "set_joint_status"), (config, "TRACING")]:
    was = vars(owner)[name]
    delattr(owner, name)
    try:
        asyncio.run(start())
    except ServerError as error:
        print("refused", name in str(error))
    setattr(owner, name, was)
asyncio.run(start())
print("started")
"""


@pytest.mark.real
def test_the_development_servers_hooks(tmp_path):
    run = [sys.executable, "-c", WITHOUT]
    printed = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    lines = [line for line in printed.splitlines() if line.startswith(("refused", "started"))]
    assert lines == [*["refused True"] * 5, "started"]


@pytest.mark.parametrize("name", ["CONFIG_KEY_CHECKPOINTER", "CONFIG_KEY_CHECKPOINT_MAP"])
def test_the_journals_hooks(monkeypatch, name):
    monkeypatch.setattr(_constants, name, "renamed")
    with pytest.raises(ServerError, match=name):
        build_graph()
