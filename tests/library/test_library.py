import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewise import Library, Settings
from citewise.core.errors import CitewiseError, StoreError, UsageError
from citewise.models.encoder import Encoder
from citewise.store.embedding import Priority
from citewise.store.sync import Upload
from tests.support.loopback import serving
from tests.support.paths import write

ENDINGS = {
    "en": ("The meeting went over the budget once more", "penguins swim under the Antarctic ice"),
    "zh": ("会议再次讨论了下一年度的预算安排", "企鹅在南极的冰层下面游泳"),
}


@pytest.mark.parametrize(
    ("language", "joint"), [("en", ". "), ("zh", "。"), ("en", ", "), ("zh", "，")]
)
def test_the_end_of_a_long_passage_counts_in_its_dense_vector(library, docs, language, joint):
    filler, ending = ENDINGS[language]
    for name, last in (("a", filler), ("b", filler), ("c", ending), ("d", filler)):
        write(docs / name / "notes.md", joint.join([*[filler] * 19, last]))
    library.ingest(docs)
    [(best, _), *_] = library.store().passages.nearest("Where do penguins swim?", "meaning", 20)
    assert best.text.endswith(ending)


def test_search_ranks_best_first_and_obeys_its_limit(examples):
    passages = examples.search("How long is the warranty?", limit=3)
    assert len(passages) == 3
    assert "24 months" in passages[0].text
    assert 1 >= passages[0].score > 0.5 > passages[2].score >= 0
    with pytest.raises(UsageError, match="1 to 50"):
        examples.search("warranty", limit=0)


def test_an_unchanged_folder_loads_no_model(library, docs, monkeypatch):
    library.ingest(write(docs / "a.md", "Text."))
    monkeypatch.delattr(Encoder, "_load")
    assert library.ingest(docs).unchanged == 1


def test_one_bad_file_costs_only_itself(library, docs):
    write(docs / "bad.pdf", "not a PDF")
    write(docs / "blank.md", "<!-- Only a comment -->")
    write(docs / "good.md", "Text.")
    report = library.ingest(docs)
    assert [problem.source for problem in report.failed] == ["bad.pdf"]
    assert [problem.source for problem in report.warnings] == ["blank.md"]
    assert report.passages == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf8_is_indexed_once(library, docs):
    write(docs / os.fsdecode("手册.md".encode("gbk")), "Text.")
    assert library.ingest(docs).added == 1
    assert library.ingest(docs).unchanged == 1
    assert library.search("text")[0].model_dump_json()


def test_closing_stops_an_ingest_and_the_next_one_finishes(docs):
    for n in range(3):
        write(docs / f"{n}.md", "Text.")
    started = threading.Event()

    def wait_for_close(update):
        started.set()
        library._closing.wait()

    with ThreadPoolExecutor() as pool, Library(progress=wait_for_close) as library:
        ingest = pool.submit(library.ingest, docs)
        started.wait()
    with pytest.raises(CitewiseError, match="stopped"):
        ingest.result()
    with Library() as library:
        assert library.ingest(docs).added == 3


def test_collections_stay_apart(library, docs):
    library.ingest(write(docs / "a.md", "Apples."), collection="fruit")
    library.ingest(write(docs / "b.md", "Bolts."), collection="五金")
    assert library.collections() == ["fruit", "五金"]
    assert [p.text for p in library.search("anything", collection="fruit")] == ["Apples."]
    assert library.search("anything") == []
    with pytest.raises(UsageError, match="cannot name a collection"):
        library.search("anything", collection="../fruit")


def test_a_failed_file_is_listed_until_it_is_mended_or_gone(library, docs):
    file = write(docs / "a.docx", "not a document")
    library.ingest(docs)
    [document] = library.documents()
    assert (document.state, "damaged" in document.error) == ("failed", True)
    file.unlink()
    assert (library.ingest(docs).removed, library.documents()) == (0, [])


def test_simplified_words_find_traditional_text_and_back(library, docs):
    write(docs / "a.md", "員工應在十五個工作日內提交報銷單。")
    write(docs / "b.md", "灌溉系统每周检查滤网。")
    library.ingest(docs, quick=True)
    assert library.search("报销单")[0].text == "員工應在十五個工作日內提交報銷單。"
    assert library.search("濾網")[0].source == "b.md"


def test_embedding_gives_way_to_a_question():
    priority, order = Priority(), []
    with ThreadPoolExecutor() as pool, priority.urgent():
        pool.submit(lambda: (priority.give_way(), order.append("embedding")))
        threading.Event().wait(0.3)
        order.append("question")
    assert order == ["question", "embedding"]


@pytest.mark.parametrize(("status", "advice"), [(401, "QDRANT_API_KEY"), (502, "QDRANT_URL")])
@pytest.mark.filterwarnings("ignore:Api key is used")
def test_a_servers_refusal_is_explained_without_secrets(status, advice):
    with serving(lambda request: request.reply(status, request.headers["api-key"].encode())) as url:
        settings = Settings(qdrant_url=url.replace("//", "//me:hunter2@"), qdrant_api_key="k3y")
        with Library(settings) as library, pytest.raises(StoreError, match=advice) as raised:
            library.search("anything")
    assert "hunter2" not in str(raised.value)
    assert "k3y" not in str(raised.value)


def test_a_server_that_is_not_qdrant_is_a_store_error():
    with (
        serving(lambda request: request.reply(200, b"<html>Welcome</html>")) as url,
        Library(Settings(qdrant_url=url)) as library,
        pytest.raises(StoreError, match="QDRANT_URL"),
    ):
        library.search("anything")


def test_an_import_restores_a_lost_original_and_leaves_no_stale_twin(library, docs, home, tmp_path):
    file = write(docs / "sub/a.md", "Old.")
    library.ingest(docs, collection="first")
    library.upload(Upload("uploads", "b.md"), b"Sent.", "first")
    library.export(tmp_path / "a.zip", collection="first")
    shutil.rmtree(home / "originals")
    library.restore(tmp_path / "a.zip", collection="first")
    assert [f.read_bytes() for f in home.glob("originals/first/*/*")] == [b"Sent."]
    library.ingest(docs / "sub")
    library.restore(tmp_path / "a.zip")
    write(file, "New.")
    library.ingest(docs)
    assert sorted(passage.text for passage in library.search("anything")) == ["New.", "Sent."]
