"""New queries that need no chat model."""

from collections.abc import Iterable

from citewise.agent.evidence import Evidence, Query, asked_of
from citewise.agent.hops import hop_queries


def next_queries(question: str, evidence: list[Evidence], searched: list[str]) -> list[Query]:
    """Second hops while any are left, or failing any the bare keywords; never a query twice."""
    asked = asked_of(question, evidence)
    keywords = [Query(text=" ".join(asked.words))] if len(searched) == 1 else []
    return unseen(hop_queries(asked, evidence), searched) or unseen(keywords, searched)


def unseen(queries: Iterable[Query], searched: list[str]) -> list[Query]:
    fresh: dict[str, Query] = {}
    for query in queries:
        fresh.setdefault(_folded(query.text), query)
    seen = {"", *map(_folded, searched)}
    return [query for text, query in fresh.items() if text not in seen]


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
