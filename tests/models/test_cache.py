"""Download and conversion, against a stand-in for the Hub."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from citewise import Settings
from citewise.core.errors import ModelError
from citewise.core.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, FAST_EMBEDDER
from citewise.models import cache, convert, pins
from citewise.models.download import RemoteFile
from tests.support.loopback import refusing, serving
from tests.support.tiny_model import WIDTH, write_tiny_model

NAME = "maker/tiny"


class Hub:
    def __init__(self, folder):
        self.folder, self.requests, self.revisions = folder, [], set()
        self.bytes_per_reply, self.obeys_ranges, self.corrupts = None, True, False

    def respond(self, request):
        self.revisions.add(request.path.split("/")[4])
        file = self.folder / request.path.split("/", 5)[5]
        self.requests.append((request.command, file.name, request.headers.get("Range")))
        if not file.exists():
            return request.reply(404)
        data = file.read_bytes()
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "a" * 40}
        wanted = request.headers.get("Range") if self.obeys_ranges else None
        body = data[int(wanted[6:-1]) :] if wanted else data
        if self.corrupts and file.suffix == ".safetensors":
            body = body[::-1]
        headers["Content-Length"] = len(body)
        return request.reply(206 if wanted else 200, body[: self.bytes_per_reply], headers)

    def ranges(self):
        return [
            r for method, name, r in self.requests if (method, name) == ("GET", "model.safetensors")
        ]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(write_tiny_model(tmp_path / "published"))
    with serving(lambda request: hub.respond(request)) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        yield hub


@pytest.fixture
def prepare(tmp_path):
    return lambda progress=lambda update: None: cache.prepare(
        NAME, Settings(cache=tmp_path / "cache"), progress
    )


def test_the_first_use_downloads_with_progress_and_the_next_asks_nothing(hub, prepare):
    updates = []
    folder, card = prepare(updates.append)
    assert card.dimensions == WIDTH
    assert [u.task for u in updates if u.finished] == [f"Downloading {NAME}", f"Converting {NAME}"]
    assert not list(folder.parent.rglob("*.safetensors"))
    hub.requests.clear()
    assert prepare() == (folder, card)
    assert hub.requests == []


@pytest.mark.parametrize("obeys_ranges", [True, False])
def test_a_download_that_failed_resumes_on_the_next_run(hub, prepare, obeys_ranges):
    hub.bytes_per_reply = 100_000
    with pytest.raises(ModelError, match=r"HF_ENDPOINT.*give its path"):
        prepare()
    hub.bytes_per_reply, hub.obeys_ranges = None, obeys_ranges
    assert prepare()[1].dimensions == WIDTH
    assert hub.ranges() == [None, "bytes=100000-", "bytes=200000-", "bytes=300000-"]


def test_damaged_weights_are_thrown_away(hub, prepare):
    hub.corrupts = True
    with pytest.raises(ModelError, match="arrived damaged"):
        prepare()
    hub.corrupts = False
    assert prepare()[1].dimensions == WIDTH


@pytest.mark.parametrize("name", [DEFAULT_EMBEDDER, FAST_EMBEDDER, DEFAULT_RERANKER])
def test_other_weights_under_a_default_models_name_are_refused(hub, tmp_path, name):
    with pytest.raises(ModelError, match="not the version that citewise was tested with"):
        cache.prepare(name, Settings(cache=tmp_path / "cache"), print)
    assert [len(revision) for revision in hub.revisions] == [40]


def test_a_pinned_model_is_fetched_at_its_revision(hub, prepare, monkeypatch):
    weights = hashlib.sha256((hub.folder / "model.safetensors").read_bytes()).hexdigest()
    monkeypatch.setitem(pins._PINS, NAME, pins.Pin("b" * 40, weights))
    assert (prepare()[1].dimensions, hub.revisions) == (WIDTH, {"b" * 40})


def test_an_unreachable_hub_names_the_ways_out(prepare, monkeypatch):
    with refusing() as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        with pytest.raises(ModelError, match=rf"{url}.*HF_ENDPOINT.*give its path"):
            prepare()


def test_an_interrupted_conversion_leaves_no_model_and_keeps_the_download(hub, prepare):
    real = convert.convert

    def interrupted(source, target):
        real(source, target)
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(convert, "convert", interrupted)
        with pytest.raises(KeyboardInterrupt):
            prepare()
    updates = []
    prepare(updates.append)
    assert {update.task for update in updates} == {f"Converting {NAME}"}
    assert hub.ranges() == [None]


def test_two_first_uses_at_once_download_once(hub, prepare):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: prepare(), range(2))
    assert first == second
    assert hub.ranges() == [None]


def test_a_mistyped_folder_is_not_sent_to_the_hub(hub, tmp_path):
    with pytest.raises(ModelError, match="neither a folder nor"):
        cache.prepare(str(tmp_path / "typo"), Settings(cache=tmp_path / "cache"), print)
    assert hub.requests == []


@pytest.fixture
def chat_model(hub, tmp_path):
    (hub.folder / "chat.gguf").write_bytes(bytes(range(256)) * 2000)
    endpoint = Settings().hf_endpoint
    remote = RemoteFile.find(f"{NAME}/chat.gguf", endpoint, tmp_path / "chat")
    return remote.path, lambda: remote.fetch(endpoint, lambda update: None)


def test_a_chat_models_broken_download_resumes(hub, chat_model):
    path, fetch = chat_model
    hub.bytes_per_reply = 100_000
    with pytest.raises(ModelError, match="again to resume"):
        fetch()
    assert not path.exists()
    hub.bytes_per_reply = None
    fetch()
    assert path.read_bytes() == (hub.folder / "chat.gguf").read_bytes()
    assert hub.requests[-1][2] == "bytes=300000-"


def test_a_full_disk_is_said_before_a_chat_model_is_downloaded(hub, chat_model, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    with pytest.raises(ModelError, match="Free some space"):
        chat_model[1]()
    assert "GET" not in [method for method, _, _ in hub.requests]
