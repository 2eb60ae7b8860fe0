"""Two Aegra instances on one PostgreSQL and one Redis, all on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from citewise import Library, Settings
from tests.support.loopback import eventually, free_port
from tests.support.paths import EXAMPLES, PROJECT
from tests.support.servers import TEAM, running

UVICORN = [PROJECT / ".aegra/bin/uvicorn", "aegra_api.main:app", "--host", "127.0.0.1"]


def program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (debians and debians[-1])
    assert found, f"{name} is missing: apt-get install postgresql redis-server"
    return found


@contextmanager
def started(command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def databases():
    """Yields Aegra's settings for them."""
    postgres, redis = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            options["user"] = "postgres"
            shutil.chown(folder, "postgres")
        initdb = [program("initdb"), *["-D", "data", "-U", "aegra", "-A", "trust", "-E", "UTF8"]]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        place = ["-h", "127.0.0.1", "-p", str(postgres)]
        stack.enter_context(
            started([program("postgres"), "-D", "data", "-k", folder, *place], **options)
        )
        stack.enter_context(
            started([program("redis-server"), "--bind", "127.0.0.1", "--port", redis, "--save", ""])
        )
        ready = [program("pg_isready"), "-q", *place]
        eventually(lambda: subprocess.run(ready, check=False).returncode == 0)
        yield {
            "DATABASE_URL": f"postgresql://aegra@127.0.0.1:{postgres}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{redis}/0",
            "REDIS_BROKER_ENABLED": "true",
        }


@contextmanager
def instances(folder, **settings):
    """Unless QDRANT_URL is among the settings, each gets a copy of one embedded index."""
    (folder / "index").mkdir()
    with Library(Settings(home=folder / "index", qdrant_url=settings.get("QDRANT_URL"))) as library:
        library.ingest(EXAMPLES)
    shared = TEAM | {"AEGRA_CONFIG": str(PROJECT / "aegra.json"), "OTEL_TARGETS": ""} | settings
    with databases() as addresses, ExitStack() as stack:
        servers = []
        for name in ("one", "two"):
            home = shutil.copytree(folder / "index", folder / name)
            environment = shared | addresses | {"CITEWISE_HOME": str(home)}
            servers.append(stack.enter_context(running(UVICORN, home, environment, "/health")))
        yield servers
