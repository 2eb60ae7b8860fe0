import pytest

from citewise.core.passage import StoredPassage
from citewise.search.hybrid import NamedFiles
from tests.support.fakes import FakeEmbedder, asking


def named(query, *sources):
    shared = {"revision": "r", "title": "", "headings": (), "label": "", "position": 0}
    return NamedFiles(
        query,
        [StoredPassage(text="Tea.", source=s, document=s, version=s, **shared) for s in sources],
    )


@pytest.mark.parametrize(
    ("query", "source", "rest"),
    [
        ("What is Norvik's tax rate?", "NORVIK_2031.pdf", "What is tax rate?"),
        ("Norvik: staff at Norvikgate", "norvik/report.pdf", "staff at Norvikgate"),
        ("How many work for Orbé today?", "orbe.pdf", "How many work for today?"),
        ("Norvik的税率是多少", "norvik.pdf", "的税率是多少"),
        ("杭州的员工有多少", "杭州.pdf", "的员工有多少"),
    ],
)
def test_a_name_chooses_the_file_and_leaves_the_query(query, source, rest):
    files = named(query, source, "other.pdf")
    assert (files.documents(), files.rest_of_query()) == ([source], rest)


def test_two_files_named_at_once_choose_neither():
    files = named("Is Norvik larger than Telmar?", "norvik.pdf", "telmar.pdf", "other.pdf")
    assert files.documents() == []


@pytest.mark.parametrize(
    ("sections", "query", "embedded"),
    [
        (120, "What is Norvik's tax rate?", "What is tax rate?"),
        (120, "What is Norvik?", "What is Norvik?"),
        (3, "What is Norvik's tax rate?", "What is Norvik's tax rate?"),
    ],
)
def test_only_a_long_file_is_searched_without_its_name(
    tmp_path, monkeypatch, sections, query, embedded
):
    report = "".join(f"## Site {n}\n\nNorvik opened depot {n}.\n\n" for n in range(sections))
    files = {"norvik.md": f"{report}## Tax\n\nThe tax rate is 19%.", "telmar.md": "No tax is due."}
    with asking(tmp_path, files) as ask:
        ask.client.search("tax")  # The first search also takes the measure of the embedder.
        seen, embed = [], FakeEmbedder.embed_query
        monkeypatch.setattr(
            FakeEmbedder, "embed_query", lambda self, text: seen.append(text) or embed(self, text)
        )
        found = {hit.passage.source for hit in ask.library.scope().hits(query, 200)}
    assert seen[-1] == embedded
    assert "tax" not in query or found == set(files)  # Keywords still reach the other files.
