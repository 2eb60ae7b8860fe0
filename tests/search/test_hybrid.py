from citewise.core.passage import StoredPassage
from citewise.search.candidates import _fuse, _trust_in_keywords


def passages(*texts):
    shared = {"revision": "r", "source": "a.md", "title": "", "headings": (), "label": ""}
    return [StoredPassage(text=t, document=t, version=t, position=0, **shared) for t in texts]


def test_a_chance_keyword_counts_for_less_than_all_of_them():
    meant, chance, other = passages("Cells last a year.", "A long hose.", "Tea.")
    by_meaning = [(meant, 0.8), (chance, 0.66), (other, 0.6)]
    by_words = [(chance, 3.0)]
    for query, best in (("long battery life indoors", meant), ("long hose", chance)):
        assert (
            _fuse(query, by_words, by_meaning, set(), _trust_in_keywords(query, by_words))[0]
            == best
        )
