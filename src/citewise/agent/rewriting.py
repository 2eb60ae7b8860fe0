"""New queries for a question whose evidence is weak, with no chat model."""

from collections.abc import Iterator
from itertools import filterfalse, islice

from citewise.agent.evidence import Evidence, Lead, Query
from citewise.library.records import StoredPassage
from citewise.text.names import mentions, names_in
from citewise.text.sentences import sentences
from citewise.text.tables import is_table_row
from citewise.text.terms import content_words, unmatched_words

_PASSAGES_TO_FOLLOW = 2
_QUERIES_PER_TRY = 3


def next_queries(question: str, evidence: list[Evidence], searched: list[str]) -> list[Query]:
    """Second hops while any are left, then the bare keywords; never a query twice."""
    seen = {text.casefold() for text in searched}

    def unseen(queries: Iterator[Query]) -> Iterator[Query]:
        for query in queries:
            if query.text and query.text.casefold() not in seen:
                seen.add(query.text.casefold())
                yield query

    hops = list(islice(unseen(_second_hops(question, evidence)), _QUERIES_PER_TRY))
    return hops or list(unseen(iter([Query(text=" ".join(content_words(question)))])))


def _second_hops(question: str, evidence: list[Evidence]) -> Iterator[Query]:
    """What the best passages leave open, asked about each name that they bring up."""
    direct = [item.passage for item in evidence if item.lead is None][:_PASSAGES_TO_FOLLOW]
    leads = [lead for passage in direct for lead in _leads(question, passage)]
    opened = [(lead, unmatched_words(question, lead.text)) for lead in leads]
    asked = len(content_words(question))
    for lead, missing in sorted(opened, key=lambda pair: len(pair[1])):
        if 0 < len(missing) < asked:
            yield Query(text=" ".join([lead.name, *missing]), lead=lead)


def _leads(question: str, passage: StoredPassage) -> Iterator[Lead]:
    # In a table, capitals mark the start of a cell more often than a name.
    for sentence in filterfalse(is_table_row, sentences(passage.text)):
        for name in names_in(sentence):
            if not mentions(question, name):
                yield Lead(name=name, passage=passage, sentence=sentence)
