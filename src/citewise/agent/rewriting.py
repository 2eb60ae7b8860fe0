"""New queries that need no chat model."""

from collections.abc import Iterable

from citewise.agent.evidence import Evidence, Query, asked_of
from citewise.agent.hops import narrow_hops, wide_hops

_QUERIES_PER_TRY = 3


def next_queries(question: str, evidence: list[Evidence], searched: list[str]) -> list[Query]:
    """Second hops while any are left, or failing any the bare keywords; never a query twice."""
    asked = asked_of(question, evidence)
    return (
        unseen(wide_hops(asked, evidence), searched)
        or unseen(narrow_hops(asked, evidence), searched)[:_QUERIES_PER_TRY]
        or unseen([Query(text=" ".join(asked.words))] if len(searched) == 1 else [], searched)
    )


def unseen(queries: Iterable[Query], searched: list[str]) -> list[Query]:
    fresh: dict[str, Query] = {}
    for query in queries:
        fresh.setdefault(_folded(query.text), query)
    seen = {"", *map(_folded, searched)}
    return [query for text, query in fresh.items() if text not in seen]


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
