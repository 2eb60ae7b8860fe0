"""What hand-written rules notice about a passage. Each is a feature of its grade, not a veto."""

from typing import NamedTuple

from citewise.core.passage import StoredPassage
from citewise.core.rules import feature, is_on
from citewise.search.question_words import QuestionWords


class Corrections(NamedTuple):
    other_subject: float  # It is about another firm, product or period than the question.
    unknown_identifier: float  # The question has a word such as max_size that no hit has.
    superseded: float  # It is from an older edition, and the latest is asked for.
    named_section: float  # The question is its heading and nothing else.
    literal: float  # 1 if it has the words that the question quotes, and -1 if another hit has.
    word_match: float  # One of its sentences has every word that is sought in its document.
    named_document: float  # The share of its document's name that the question has.
    other_document: float  # How much more of another document's name the question has.


def corrections_of(asked: QuestionWords, passage: StoredPassage) -> Corrections:
    holds_literal = asked.holds_a_literal(passage.text)
    noticed = Corrections(
        other_subject=asked.look_alikes.is_about_another(passage)
        or (asked.lacks_only_the_topic(passage) and is_on("missing_topic")),
        unknown_identifier=asked.has_an_unknown_identifier and not holds_literal,
        superseded=asked.look_alikes.is_superseded(passage),
        named_section=asked.names_the_heading(passage),
        literal=0 if holds_literal is None else 1 if holds_literal else -1,
        word_match=asked.has_all_that_is_sought(passage),
        named_document=asked.names_its_document(passage),
        other_document=asked.names_another_document(passage),
    )
    return Corrections(*map(feature, Corrections._fields, noticed))
