"""Candidates that a question's wording suggests. They compete with the best section."""

from pathlib import PurePosixPath

from citewise.agent.pipeline.decisions import is_strong
from citewise.agent.pipeline.follow_ups import ask_tables_in_context
from citewise.agent.state import Candidate
from citewise.agent.tools.web import as_passages
from citewise.agent.transcript import in_turns
from citewise.agent.turn import Turn
from citewise.answering.citations import DraftAnswer, Quote, without_markers
from citewise.answering.quoting import choose_quotes
from citewise.answering.whole_documents import catalogue, document_meant, quoted_summary
from citewise.core.answer import WorkedOut
from citewise.core.passage import Entry, StoredPassage
from citewise.core.rules import feature, is_on
from citewise.language.cues import cue
from citewise.language.terms import content_words, unmatched_words
from citewise.search.places import (
    as_runs,
    opening_of,
    passages_after,
    passages_at,
    unexplained_share,
)
from citewise.search.scoring import Features
from citewise.search.tuning import TUNING
from citewise.sources.file_paths import place_of
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined
from citewise.tables.question import needs_aggregation
from citewise.tables.suggestions import suggestions_for

_MOST_NAMED = 20
_EXAMPLES = 5
_REQUEST = Features(request=1)


def propose_candidates(turn: Turn) -> list[Candidate]:
    if turn.search.library_is_empty or turn.question.parts:
        return []
    proposers = [named_place, table_query, summary]
    proposers += [] if turn.context.brief else [next_part, dated_notes, listing, survey, writing]
    proposed = ((each.__name__, each(turn)) for each in proposers)
    return [candidate for rule, candidate in proposed if candidate and is_on(rule)]


def named_place(turn: Turn) -> Candidate | None:
    place, last_cited = turn.question.place, turn.history[-1].citations if turn.history else []
    if not place or not (found := passages_at(turn.scope, place, last_cited)):
        return None
    features = Features(
        place=1,
        bare_number=feature("bare_number", not place.is_certain),
        unexplained_words=feature("unexplained_words", unexplained_share(place.rest, found)),
    )
    return _place(turn, found, features)


def next_part(turn: Turn) -> Candidate | None:
    if not (turn.question.asks_to_go_on and turn.history):
        return None
    if after := passages_after(turn.scope, turn.history[-1].citations):
        return _place(turn, after, _REQUEST)
    return Candidate(kind="place", features=_REQUEST, refusal_text=turn.say("no_more"))


def dated_notes(turn: Turn) -> Candidate | None:
    """Notes may have their day only in their names."""
    if not turn.question.day:
        return None
    day, rest = turn.question.day
    documents = (each for each in turn.scope.documents() if each.dated_by != "properties")
    dated = [each for each in documents if each.date[:10].endswith(day)]
    is_short = sum(each.passages for each in dated) <= TUNING.longest_notice
    if len({each.date[:10] for each in dated}) != 1 or not is_short:
        return None
    passages = [passage for entry in dated for passage in turn.scope.passages_of(entry.version)]
    # They are about that day whatever their words, so the words that they lack count for half.
    features = Features(place=1, unexplained_words=unexplained_share(rest, passages) / 2)
    return _place(turn, passages, features)


def _place(turn: Turn, passages: list[StoredPassage], features: Features) -> Candidate:
    shown, is_all = opening_of(as_runs(passages), TUNING.reading)
    draft = DraftAnswer(quotes=[*map(Quote.whole, shown)], note="" if is_all else turn.say("more"))
    return Candidate(kind="place", features=features, passages=shown, sources=shown, draft=draft)


def table_query(turn: Turn) -> Candidate | None:
    question, hits = turn.question.text, [item.passage for item in turn.search.evidence]
    if needs_aggregation(question):  # A sheet of figures is seldom near in meaning.
        hits = [*in_turns(hits, turn.scope.by_keywords(question)[: TUNING.leading])]
    found, turns = ask_tables_in_context(turn, hits)
    if not isinstance(found, TableAnswer):
        if isinstance(found, Declined):
            turn.search.table_doubt = found.reason
            turn.search.table_questions = suggestions_for(turn.scope, question, found, hits)
        return None
    found.citations[0].worked_out = WorkedOut(turns=turns, sources=turn.context.sources)
    markers = "".join(f"[{citation.n}]" for citation in found.citations)
    work = "" if found.is_plain_look_up else f"{without_markers(found.work)} "
    text = f"{without_markers(found.body)}\n\n{work}{markers}"
    features = Features(table=1, odd_result=feature("odd_result", found.is_odd))
    return Candidate(
        kind="table",
        features=features,
        passages=found.passages[: turn.context.top_k],
        sources=[found.as_source()],
        draft=DraftAnswer(text=text, citations=found.citations),
        question="\n".join(turns),
        detail=found.work,
    )


def summary(turn: Turn) -> Candidate | None:
    if not turn.question.asks_for_a_summary:
        return None
    documents = turn.scope.documents()
    if meant := document_meant(turn.question, documents, turn.history):
        draft = quoted_summary(turn.question.text, turn.scope.passages_of(meant.version))
        parts = [quote.passage for quote in draft.quotes]
        return Candidate(
            kind="documents", features=_REQUEST, passages=parts, sources=parts, draft=draft
        )
    if turn.question.topic:  # As in "Summarise the rules on returns", which the search answers.
        return None
    which = turn.say("which_document", ", ".join(each.source for each in documents[:_EXAMPLES]))
    return Candidate(kind="documents", features=_REQUEST, refusal_text=which)


def writing(turn: Turn) -> Candidate | None:
    """Quotations are no briefing, and would pass for one."""
    is_asked = cue("write").match(turn.question.text) and not turn.question.asks_for_a_summary
    refusal = Candidate(kind="documents", features=_REQUEST, refusal_text=turn.say("needs_a_model"))
    return refusal if is_asked and not turn.budget.llm_calls else None


def listing(turn: Turn) -> Candidate | None:
    """The whole catalogue, or a count of one folder."""
    if turn.question.asks_for_the_catalogue:
        return _listed(turn, turn.scope.documents(), _REQUEST)
    if not (name := turn.question.folder_to_count):
        return None
    wanted = set(PurePosixPath(name.casefold()).parts)
    inside = [
        each
        for each in turn.scope.documents()
        if wanted <= set(PurePosixPath(str(place_of(each)).casefold()).parts[:-1])
    ]
    return (
        _listed(turn, inside, _REQUEST, turn.say("counted", len(inside), name)) if inside else None
    )


def _listed(
    turn: Turn, documents: list[Entry], features: Features, opening: str = "", note: str = ""
) -> Candidate:
    lines, citations = catalogue(documents[: turn.context.max_documents])
    if len(citations) < len(documents) or not opening:
        note = f"{turn.say('catalogue', len(citations), len(documents))} {note}".strip()
    text = f"{without_markers(opening)}\n\n{lines}".strip()
    plain = "\n".join([f"{opening} {note}\n", *(f"- {each.quote}" for each in citations)])
    return Candidate(
        kind="documents",
        features=features,
        sources=as_passages("tool", "catalogue", "", plain),
        draft=DraftAnswer(text=text, citations=citations, note=without_markers(note)),
    )


def survey(turn: Turn) -> Candidate | None:
    """As in "Which contracts mention fees?": one cell of a grid for each document."""
    question, asked = turn.question, turn.question.survey
    if not asked or not (documents := _called(turn, asked.noun)):
        return None
    limits = turn.budget.seconds / 2, turn.context.max_documents
    evidence = turn.scope.best_of_each(question, documents, *limits)
    fitting = [item for item in evidence if is_strong(turn, item.chance)]
    checked, found = ({item.passage.document for item in each} for each in (evidence, fitting))
    silent = [each for each in documents if each.id in checked - found]
    unchecked = [each for each in documents if each.id not in checked]
    notes = [turn.say("each", len(evidence), len(documents))]
    notes += [turn.say("not_found_in", _names(turn, silent))] if silent and asked.is_of_each else []
    notes += [turn.say("not_checked", _names(turn, unchecked))] if unchecked else []
    note, features = without_markers(" ".join(notes)), Features(survey=1)
    if asked.is_denied:
        return _listed(
            turn, silent, features, turn.say("lacking", len(silent), question.sought), note
        )
    quotes = [
        choose_quotes(question.condition, [item], turn.scope.logits, TUNING.brief_quote)[0]
        for item in fitting
    ]
    for quote in quotes:
        quote.introduction = quote.passage.source
    candidate = Candidate(
        kind="documents",
        features=features,
        passages=[item.passage for item in fitting],
        sources=[item.passage for item in evidence],
        draft=DraftAnswer(quotes=quotes, note=note),
    )
    return candidate if quotes else None


def _called(turn: Turn, noun: str) -> list[Entry]:
    """The documents that the noun names, as "contracts" may a folder; or all, for "files"."""
    documents = turn.scope.documents()
    named = [
        d for d in documents if not unmatched_words(noun, f"{d.source} {d.title}".replace("/", " "))
    ]
    if len(named) > 1 and content_words(noun):
        return named
    return documents if cue("document").fullmatch(noun) else []


def _names(turn: Turn, documents: list[Entry]) -> str:
    some = turn.say("separator").join(each.source for each in documents[:_MOST_NAMED])
    more = len(documents) - _MOST_NAMED
    return turn.say("and_more", some, more) if more > 0 else some
