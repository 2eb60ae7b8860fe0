"""The sources of earlier answers, so that a chat model can revise one or build on it."""

from contextlib import suppress
from typing import Literal

from citewise.agent.tools.web import as_passages
from citewise.agent.turn import Turn
from citewise.answering.history import Exchange
from citewise.core.answer import Citation
from citewise.core.errors import CitewiseError
from citewise.core.passage import StoredPassage
from citewise.tables.saving import asked_again

_MOST_OF_OLDER_ANSWERS = 8


def earlier_sources(turn: Turn) -> list[dict[int, StoredPassage]]:
    """For each earlier turn, by marker: all of the latest answer's, and a few of the others'.

    One is left out if it has changed, or if this turn may not read it.
    """
    cites_any = any(exchange.citations for exchange in turn.history)
    current = {(d.id, d.revision): d.version for d in turn.scope.documents()} if cites_any else {}
    found: list[dict[int, StoredPassage]] = []
    room: int | None = None
    for exchange in reversed(turn.history):
        found.insert(0, {})
        for cited in exchange.citations[:room]:
            source = None
            if version := current.get((cited.document or "", cited.revision)):
                near = (s for s in found[0].values() if s.version == version)
                source = next((s for s in near if _holds(s, cited)), None)
                source = source or _from_the_library(turn, exchange, cited, version)
            elif room is None and cited.kind in ("web", "tool") and cited.source != "catalogue":
                source = _as_it_was_quoted(cited)
            found[0] |= {cited.n: source} if source else {}
        if exchange.citations:
            room = (
                _MOST_OF_OLDER_ANSWERS if room is None else max(0, room - len(exchange.citations))
            )
    return found


def _holds(source: StoredPassage, cited: Citation) -> bool:
    return source.heading == cited.heading and cited.quote in source.text


def _from_the_library(
    turn: Turn, exchange: Exchange, cited: Citation, version: str
) -> StoredPassage | None:
    if cited.worked_out:
        with suppress(CitewiseError):  # One of its tables has gone.
            return _worked_out_again(turn, exchange, cited)
        return None
    passages = turn.scope.passages_at([(version, cited.position or 0)])
    return next((turn.scope.context_windows.around_words(p, cited.quote) for p in passages), None)


def _worked_out_again(turn: Turn, exchange: Exchange, cited: Citation) -> StoredPassage | None:
    from citewise.tables.sql.querying import run_sql  # sqlglot is slow to import.

    if not (asked := cited.worked_out) or not (asked.sql or asked.turns):
        return None
    if asked.sql:
        result, language = run_sql(turn.scope, asked.sql), turn.question.language
        source = result.as_source(language)
        citations = [result.as_citation(language, turn.context.sources)]
    else:
        own = [each for each in exchange.citations if each.document == cited.document]
        answer = asked_again(turn.scope, asked, own)
        source, citations = answer.as_source(), answer.citations
        citations[0].worked_out = asked
    turn.drafting.table_citations[source.id] = citations
    return source


def _as_it_was_quoted(cited: Citation) -> StoredPassage | None:
    kind: Literal["web", "tool"] = "web" if cited.kind == "web" else "tool"
    title = cited.heading or cited.source
    return next(iter(as_passages(kind, cited.source, title, cited.quote)), None)
