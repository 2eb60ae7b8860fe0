"""New queries for a question whose evidence is weak, with no chat model."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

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
    hops = unseen(_second_hops(question, evidence), searched)[:_QUERIES_PER_TRY]
    return hops or unseen([Query(text=" ".join(content_words(question)))], searched)


def unseen(queries: Iterable[Query], searched: list[str]) -> list[Query]:
    fresh: dict[str, Query] = {}
    for query in queries:
        fresh.setdefault(_folded(query.text), query)
    seen = {"", *map(_folded, searched)}
    return [query for text, query in fresh.items() if text not in seen]


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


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
