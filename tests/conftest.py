import os

import pytest
from hypothesis import settings as hypothesis_settings

from citewise import Library, Settings
from tests.support.paths import EXAMPLES

SHARED_SERVERS = ("model_server", "team_server", "dev_server", "hosted")
# By folder, file or fixture: what loads a real model, or starts a server or a browser.
REAL_PARTS = {
    *SHARED_SERVERS,
    *("library", "examples", "stand_in"),
    *("cli", "client", "conversations", "integration", "models", "public"),
    *("test_in_other_programs.py", "test_look_alikes.py", "test_docs.py"),
}

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")

# Whatever the developer has configured, tests reach no service. Only the model cache is shared.
for name in list(os.environ):
    ours = name.startswith(
        ("CITEWISE_", "QDRANT_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "TAVILY_")
    )
    if ours and name != "CITEWISE_CACHE":
        del os.environ[name]
# Tests start hundreds of processes, and each would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["CITEWISE_CONFIG"] = str(EXAMPLES / "no-saved-settings.json")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CITEWISE_CONFIG", str(tmp_path / "settings.json"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def fast_embedder(request, monkeypatch):
    """For the tests that store what is embedded, and judge no answer."""
    if request.node.nodeid.split("/")[1] in ("store", "sources", "documents", "conversations"):
        monkeypatch.setenv("CITEWISE_EMBEDDER", "ibm-granite/granite-embedding-107m-multilingual")


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def library():
    with Library() as library:
        yield library


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """A library of the example documents. Tests must not change it."""
    with Library(Settings(home=tmp_path_factory.mktemp("examples"))) as library:
        library.ingest(EXAMPLES)
        yield library


@pytest.fixture
def stand_in():
    from tests.support.qdrant import qdrant_stand_in

    with qdrant_stand_in() as server:
        yield server


@pytest.fixture(scope="session")
def dev_server(tmp_path_factory):
    from tests.support.servers import langgraph_dev

    with langgraph_dev(tmp_path_factory.mktemp("dev")) as server:
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what `make test-fast` leaves out, and give each server's tests to one worker."""
    for item in items:
        if REAL_PARTS.intersection([*item.fixturenames, *item.nodeid.split("::")[0].split("/")]):
            item.add_marker("real")
        shared = (name for name in SHARED_SERVERS if name in item.fixturenames)
        item.add_marker(pytest.mark.xdist_group(next(shared, item.nodeid.partition("::")[0])))
