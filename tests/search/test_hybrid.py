from citewise.core.passage import StoredPassage
from citewise.language.question import parsed
from citewise.search.hybrid import _fuse, _trust_in_keywords
from citewise.search.question_words import QuestionWords


def passages(*texts):
    shared = {"revision": "r", "source": "a.md", "title": "", "headings": (), "label": ""}
    return [StoredPassage(text=t, document=t, version=t, position=0, **shared) for t in texts]


def test_a_chance_keyword_counts_for_less_than_all_of_them():
    meant, chance, other = passages("Cells last a year.", "A long hose.", "Tea.")
    by_meaning = [(meant, 0.8), (chance, 0.66), (other, 0.6)]
    by_words = [(chance, 3.0)]
    for query, best in (("long battery life indoors", meant), ("long hose", chance)):
        assert _fuse(by_words, by_meaning, set(), _trust_in_keywords(query, by_words))[0] == best


def test_a_rule_for_all_others_covers_a_topic_that_it_does_not_name():
    named, open_ended = passages("苹果的运费是五元。", "苹果的运费是五元，其余水果是八元。")
    asked = QuestionWords(parsed("香蕉的运费是多少？"), [named, open_ended])
    assert asked.lacks_only_the_topic(named)
    assert not asked.lacks_only_the_topic(open_ended)
