"""What a question's wording hints at. Each guess has a chance, and competes with the search."""

from itertools import zip_longest
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from citewise.agent.state import Guess
from citewise.agent.tools.documents import columns_and_values
from citewise.agent.turn import Turn
from citewise.answering.citations import CheckedAnswer, without_markers
from citewise.answering.whole_documents import best_of_each, catalogue, spread
from citewise.core.answer import Passage, WorkedOut
from citewise.core.passage import Entry, StoredPassage
from citewise.language.cues import cue
from citewise.language.terms import content_words, unmatched_words
from citewise.search.evidence import Evidence
from citewise.search.grading import chance_of, scored
from citewise.search.places import (
    as_runs,
    chance_of_place,
    from_the_part_asked,
    opening_of,
    passages_at,
)
from citewise.search.tuning import TUNING
from citewise.sources.file_paths import place_of
from citewise.tables.answers import TableAnswer
from citewise.tables.asking import Declined, ask_tables
from citewise.tables.question import asks_for_reckoning

_LONGEST_CHAIN = 6
_MOST_NAMED = 20
_OPENINGS_READ, _OPENING, _SPELT_ALIKE = 12, 200, 85  # Documents, characters and percent.


def best_guess(turn: Turn) -> Guess | None:
    kinds = (
        (_named_place, _table)
        if turn.context.brief
        else (_named_place, _table, _named_day, _count, _survey)
    )
    guesses = (guess(turn) for guess in kinds)
    return max(filter(None, guesses), key=lambda each: each.passages[0].score, default=None)


def adopt(turn: Turn, guess: Guess) -> None:
    search, request = turn.search, turn.request
    search.evidence, search.computed, search.note = guess.evidence, guess.computed, guess.note
    search.passages, search.retrieval_score = guess.passages, guess.passages[0].score
    search.searched = search.searched or [turn.question.text]
    request.question, request.coverage = guess.question or request.question, guess.coverage
    request.helper = "documents"
    turn.report(guess.detail, step=guess.step)


def reading(turn: Turn, passages: list[StoredPassage], chance: float) -> Guess:
    shown, is_all = opening_of(as_runs(passages), TUNING.reading)
    return Guess(
        coverage="place",
        passages=[scored(each, chance) for each in shown],
        evidence=[Evidence(passage=each, grade=0, chance=chance, pinned=True) for each in shown],
        note="" if is_all else turn.say("more"),
        detail=f"went to {scored(shown[0], chance).place}",
    )


def survey(turn: Turn, documents: list[Entry]) -> Guess | None:
    limits = turn.budget.seconds / 2, turn.context.max_documents
    if not (evidence := best_of_each(turn.scope, turn.question, documents, *limits)):
        return None
    checked = {item.passage.document: item for item in evidence}
    notes = [turn.say("each", len(evidence), len(documents))]
    silent = [e.passage.source for e in evidence if e.chance < turn.context.score_threshold]
    if (
        silent
        and turn.question.survey
        and turn.question.survey.is_of_each
        and not turn.budget.can_consult
    ):
        notes.append(turn.say("not_stated", _listed(turn, silent)))
    if unchecked := [entry.source for entry in documents if entry.id not in checked]:
        notes.append(turn.say("not_checked", _listed(turn, unchecked)))
    if turn.question.survey and turn.question.survey.is_denied:
        lacking = [d for d in documents if d.id in checked and d.source in silent]
        return _listing(
            turn, lacking, turn.say("lacking", len(lacking), turn.question.sought), " ".join(notes)
        )
    return Guess(
        coverage="each",
        passages=[scored(item.passage, item.chance) for item in evidence],
        evidence=evidence,
        note=without_markers(" ".join(notes)),
        step="survey",
        detail=f"each, among {len(documents)} documents",
    )


def _listed(turn: Turn, names: list[str]) -> str:
    some = turn.say("separator").join(names[:_MOST_NAMED])
    return (
        turn.say("and_more", some, len(names) - _MOST_NAMED) if len(names) > _MOST_NAMED else some
    )


def _survey(turn: Turn) -> Guess | None:
    """Of all the documents, or of those that the noun names, as "contracts" may a folder."""
    if not (asked := turn.question.survey):
        return None
    documents = turn.scope.documents()
    named_so = [
        d
        for d in documents
        if not unmatched_words(asked.noun, f"{d.source} {d.title}".replace("/", " "))
    ]
    is_a_noun = bool(content_words(asked.noun))
    if len(named_so) > 1 and is_a_noun:
        return survey(turn, named_so)
    is_of_all = cue("document").fullmatch(asked.noun) or (
        is_a_noun and _are_all(turn, asked.noun, documents)
    )
    return survey(turn, documents) if is_of_all else None


def _are_all(turn: Turn, noun: str, documents: list[Entry]) -> bool:
    """Whether most documents call themselves so where they begin, as licences and contracts do."""
    sample = spread(documents, _OPENINGS_READ)
    openings = turn.scope.openings_of(sample) if len(documents) > 1 else []
    texts = (f"{each.title} {each.text[:_OPENING]}" for each in openings)
    return (
        2 * sum(any(_is_the_word(noun, word) for word in content_words(text)) for text in texts)
        >= len(sample)
        > 1
    )


def _is_the_word(noun: str, word: str) -> bool:
    """In either spelling, as of "licence"."""
    return (
        not unmatched_words(noun, word)
        or fuzz.ratio(noun.lower().removesuffix("s"), word.lower()) >= _SPELT_ALIKE
    )


def _count(turn: Turn) -> Guess | None:
    if not (name := turn.question.folder_to_count):
        return None
    wanted = PurePosixPath(name.casefold()).parts
    inside = [
        d
        for d in turn.scope.documents()
        if set(wanted) <= set(PurePosixPath(str(place_of(d)).casefold()).parts[:-1])
    ]
    return _listing(turn, inside, turn.say("counted", len(inside), name)) if inside else None


def _listing(turn: Turn, documents: list[Entry], opening: str, note: str = "") -> Guess:
    listing, citations = catalogue(documents[: turn.context.max_documents])
    text = f"{without_markers(opening)}\n\n{listing}".strip()
    if len(citations) < len(documents):
        note = f"{turn.say('catalogue', len(citations), len(documents))} {note}".strip()
    return Guess(
        coverage="catalogue",
        passages=[
            Passage(source="catalogue", text=listing, score=chance_of(TUNING.labelled_place))
        ],
        computed=CheckedAnswer(text=text, citations=citations, note=without_markers(note)),
        step="survey",
        detail=f"catalogue, {len(documents)} documents",
    )


def _named_day(turn: Turn) -> Guess | None:
    """Notes may have their day only in their names."""
    if not turn.question.day:
        return None
    day, rest = turn.question.day
    dated = [
        d
        for d in turn.scope.documents()
        if d.dated_by != "properties" and d.date[:10].endswith(day)
    ]
    if (
        len({d.date[:10] for d in dated}) != 1
        or sum(d.passages for d in dated) > TUNING.longest_notice
    ):
        return None
    passages = [passage for entry in dated for passage in turn.scope.passages_of(entry.version)]
    there = "\n".join(passage.searchable_text for passage in passages)
    # It is about that day whatever its words, so those that the notes lack count for less.
    unexplained = len(unmatched_words(rest, there)) / (len(content_words(rest)) + 1)
    return reading(
        turn, passages, chance_of(TUNING.named_day + TUNING.unexplained_words * unexplained / 2)
    )


def _named_place(turn: Turn) -> Guess | None:
    place, last_cited = turn.question.place, turn.history[-1].citations if turn.history else []
    if not place or not (found := passages_at(turn.scope, place, last_cited)):
        return None
    return reading(turn, from_the_part_asked(place.rest, found), chance_of_place(place, found))


def _table(turn: Turn) -> Guess | None:
    search = turn.search
    result, chain = _ask_tables(turn)
    if isinstance(result, Declined):
        search.table_doubt, search.table_columns = result.reason, columns_and_values(result.sheets)
    if not isinstance(result, TableAnswer):
        return None
    result.citations[0].worked_out = WorkedOut(
        turns=chain.split("\n") if chain != turn.question.text else [chain],
        sources=turn.context.sources,
    )
    return Guess(
        coverage="passages",
        passages=[scored(each, result.chance) for each in result.passages[: turn.context.top_k]],
        computed=CheckedAnswer(text=_written(result), citations=result.citations),
        question=chain,
        step="query",
        detail=result.work,
    )


def _ask_tables(turn: Turn) -> tuple[TableAnswer | Declined | None, str]:
    """Also the question with those that it follows up, one on each line."""
    question, hits = turn.question, [item.passage for item in turn.search.evidence]
    if asks_for_reckoning(question.text):  # A sheet of figures is seldom near in meaning.
        by_words = turn.scope.by_keywords(question.text)[: TUNING.leading]
        hits = [each for pair in zip_longest(hits, by_words) for each in pair if each]
    turns = [" ".join(question.text.split())]
    alone = ask_tables(turn.scope, turns, hits)
    # A question that says for itself what to work out starts afresh.
    is_complete = question.has_question_word or asks_for_reckoning(question.text)
    is_complete |= (
        isinstance(alone, TableAnswer) and bool(alone.result.figures) and alone.names_its_figure
    )
    if turn.history and (question.leans_back or not is_complete):
        first, *later = turn.history[-1].standalone.split("\n")
        chain = [first, *later[-_LONGEST_CHAIN:], *turns]
        found = ask_tables(turn.scope, chain, hits)
        if isinstance(found, TableAnswer) or (found and question.leans_back):
            return found, "\n".join(chain)
    return alone, question.text


def _written(answer: TableAnswer) -> str:
    markers = "".join(f"[{citation.n}]" for citation in answer.citations)
    body, work = without_markers(answer.body), without_markers(answer.work)
    return f"{body}\n\n{markers}" if answer.is_plain_look_up else f"{body}\n\n{work} {markers}"
