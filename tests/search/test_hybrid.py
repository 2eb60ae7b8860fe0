from citewise.core.passage import StoredPassage
from citewise.search.candidates import _fuse


def passages(*texts):
    shared = {"revision": "r", "source": "a.md", "title": "", "headings": (), "label": ""}
    return [StoredPassage(text=t, document=t, version=t, position=0, **shared) for t in texts]


def test_a_chance_keyword_counts_for_less_than_all_of_them():
    meant, chance, other = passages("Cells last a year.", "A long hose.", "Tea.")
    by_meaning = [(meant, 0.8), (chance, 0.66), (other, 0.6)]
    assert _fuse("long battery life indoors", [(chance, 3.0)], by_meaning, set())[0] == meant
    assert _fuse("long hose", [(chance, 3.0)], by_meaning, set())[0] == chance
