"""How the pipeline treats a question that comes after another. The agent's model needs none of it.

No rule can tell a follow-up from a new topic. So the question is tried both ways, its wording
(`Question.refers_back`) tilts the choice, and the scores decide.
"""

from citewise.agent.turn import Turn
from citewise.core.passage import StoredPassage
from citewise.core.rules import is_on
from citewise.language.cues import cue
from citewise.language.question import parsed, shortened
from citewise.language.terms import content_words, unmatched_words
from citewise.search.documents import (
    DocumentNames,
    names_of,
    switched_to,
    with_opening_names,
    without_words,
)
from citewise.search.evidence import Query, words_of
from citewise.search.question_words import QuestionWords
from citewise.search.tuning import TUNING
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.question import needs_aggregation

_MOST_PARTS = 6  # Any others are named as left out.
_LONGEST_CHAIN = 6
_NEARLY_ALL = 0.95  # With all of the grade, a query is one of several questions.


def first_queries(turn: Turn) -> list[Query]:
    """The question alone, and joined to the one that opened the topic."""
    question, asked = turn.question.text, turn.request.original_query
    if (parts := turn.question.parts[:_MOST_PARTS]) and is_on("several_questions"):
        return [Query(text=shortened(part), share=1) for part in parts]
    alone = Query(text=question, in_full="" if asked == question else asked)
    if not turn.history:
        return [alone]
    is_follow_up = turn.question.refers_back and is_on("pronoun_hint")
    alone.score_bias, bias = TUNING.follow_up_biases if is_follow_up else TUNING.new_topic_biases
    together = f"{shortened(_topic_so_far(turn)[0])}\n{question}"
    return [alone, Query(text=together, share=TUNING.share_of_wording, score_bias=bias)]


def within_a_document(turn: Turn, queries: list[Query]) -> list[Query]:
    """A follow-up stays in the last document with a new point, or takes the point to another."""
    question = turn.question.text
    if not (turn.history and turn.question.refers_back) or turn.question.parts:
        return queries
    topic = shortened(_topic_so_far(turn)[0])
    if not (current := _passage_so_far(turn, topic)) or not is_on("follow_up_document"):
        return queries
    found = [hit.passage for hit in turn.scope.hits(queries[-1].text, TUNING.candidates)]
    words = cue("refers back").sub(" ", question)
    found += with_opening_names(words, [*turn.scope.by_keywords(words), current])
    # The words that named the document are spent, or its title page would match best.
    named = next((p for p in found if p.document == current.document), current)
    spent = DocumentNames([current, named]).words_spent(current.document, topic)
    point, bias = without_words(topic, spent), TUNING.chosen_document
    if (other := switched_to(words, current, found)) and content_words(point):
        return [Query(text=point, share=_NEARLY_ALL, score_bias=bias, document=other)]
    within = {"text": f"{point}\n{question}", "document": current.document, "score_bias": bias}
    joined = [each for each in queries[1:] if each.text != within["text"]]
    own_point = queries[-1].model_copy(update={"text": question, "document": current.document})
    return [queries[0], *joined, queries[-1].model_copy(update=within), own_point]


def repeats_the_last_answer(turn: Turn, passage: StoredPassage) -> bool:
    """It was just quoted, and has none of the words that the follow-up adds."""
    cited = turn.history[-1].citations[:1] if turn.history else []
    words = content_words(turn.question.text)
    was_quoted = any(
        each.document == passage.document and (each.highlight or each.quote) in passage.text
        for each in cited
    )
    return was_quoted and unmatched_words(turn.question.text, passage.searchable_text) == words


def _passage_so_far(turn: Turn, topic: str) -> StoredPassage | None:
    """One of the last turn's document. A history that the caller wrote does not name one."""
    last = turn.history[-1].document
    allowed = [each.id for each in turn.scope.documents() if each.id == last] if last else []
    hits = turn.scope.hits(topic, TUNING.leading, allowed or None)
    return hits[0].passage if hits and names_of(hits[0].passage) else None


def words_in_context(turn: Turn) -> QuestionWords:
    """What evidence is graded against: the question, with the topic before it."""
    topic = _topic_so_far(turn)[0] if turn.history else ""
    sought = turn.question.sought if turn.context.brief else ""
    return words_of(turn.question.text, turn.search.evidence, topic, sought)


def ask_tables_in_context(
    turn: Turn, hits: list[StoredPassage]
) -> tuple[TableAnswer | Declined | None, list[str]]:
    """The question as a change to the last query, or afresh. Also the questions that it took."""
    question = turn.question
    turns = [" ".join(question.text.split())]
    alone = ask_tables(turn.scope, turns, hits)
    # A question that says for itself what to work out starts afresh.
    names_a_figure = isinstance(alone, TableAnswer) and alone.result.figures and alone.query.column
    is_complete = question.has_question_word or needs_aggregation(question.text) or names_a_figure
    if turn.history and (question.refers_back or not is_complete):
        first, *later = _topic_so_far(turn)
        chain = [first, *later[-_LONGEST_CHAIN:], *turns]
        found = ask_tables(turn.scope, chain, hits)
        if isinstance(found, TableAnswer) or (found and question.refers_back):
            return found, chain
    return alone, turns


def _topic_so_far(turn: Turn) -> list[str]:
    """The question that opened the topic, and those that followed it up."""
    chain: list[str] = []
    for earlier in turn.history:
        asked = parsed(earlier.asked)
        if not (chain and asked.asks_to_go_on):
            guessed = "\n".join([*(chain[:1] if asked.refers_back else []), earlier.asked])
            chain = (earlier.standalone or guessed).split("\n")
    return chain
