"""An owner approves an answer: a section of a document, or a text of their own."""

import json
import uuid
from datetime import date
from itertools import accumulate, pairwise, takewhile
from typing import Annotated

from pydantic import BaseModel, Field

from citewise.core.access import Groups
from citewise.core.errors import NotFoundError, UsageError
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.language.language import well_formed
from citewise.language.question import checked_question, parsed
from citewise.language.sizes import size_of
from citewise.library.reading import document_named, part_named
from citewise.search.scope import Scope
from citewise.search.tuning import TUNING
from citewise.store.rights import places_of
from citewise.team.approved import (
    ApprovedAnswer,
    ApprovedAnswers,
    Section,
    approved_in,
    digest_and_offsets,
    under,
    vectors_for,
    wording_of,
)

_LONGEST_SECTION = 4000  # Bytes. Of a longer one, the part that fits the question is shown.
_MOST_WORDINGS = 20
_WORDS_TO_CHECK = 80  # Characters, for `citewise eval` to look for.


class Lesson(BaseModel, extra="forbid"):
    questions: list[Annotated[str, Field(max_length=500)]] = Field(
        min_length=1, max_length=_MOST_WORDINGS, description="The question, and any other wordings."
    )
    text: str = Field(default="", max_length=4000, description="In Markdown. Or give `source`.")
    source: str = Field(default="", max_length=2048, description="A document's name or id.")
    heading: str = Field(default="", max_length=2048)
    position: int | None = Field(default=None, description="Of a passage in that section.")
    groups: Groups = Field(default=[], description="Only these may have it. None means everyone.")
    for_everyone: bool = Field(default=False, description="Needed to open one that was restricted.")


class Taught(BaseModel):
    id: str
    questions: list[str]
    text: str = Field(description="What askers are shown. Empty while it is held back.")
    source: str = Field(description="Empty for a written text.")
    document: str
    heading: str
    groups: list[str]
    restricted_to: list[list[str]] = Field(description="Those groups, and its source's.")
    approved: str
    is_held: bool = Field(description="Its source has changed or gone since it was approved.")
    is_gone: bool = Field(description="Its source is no longer in the library.")


def teach(scope: Scope, lesson: Lesson, answer_id: str | None = None) -> Taught:
    """It replaces the answer of that id, or else any that has its first question.

    With an id and neither a text nor a source, only the wordings and the groups change.
    """
    store = scope.store
    store.rights.caller.check_is_owner()
    answers = ApprovedAnswers(scope)
    old, questions = _wordings(answers.all, lesson, answer_id)
    text = well_formed(lesson.text).strip()
    if (text and lesson.source) or not (text or lesson.source or answer_id):
        raise UsageError(notice("text_or_source"))
    answer = ApprovedAnswer(
        id=old.id if old else uuid.uuid4().hex[:12],
        questions=questions,
        text=text,
        section=_section(scope, lesson) if lesson.source else None,
        groups=lesson.groups,
        approved=date.today().isoformat(),
    )
    if old and not (text or lesson.source):
        answer.text, answer.section, answer.approved = old.text, old.section, old.approved
    if old and _audiences(scope, old) and not (_audiences(scope, answer) or lesson.for_everyone):
        raise UsageError(notice("would_open"))
    if not scope.exists:
        store.collection.create()
    embedder = store.collection.embedder
    for shown in answers.passages_of(answer, answer.questions[0])[:1]:  # Unless it is held back.
        answer.vectors = vectors_for(answer.questions, shown, embedder)
        answer.embedder = embedder.fingerprint
    approved_in(store).save(answer)
    return _described(scope, answers, answer)


def withdraw(scope: Scope, answer_id: str) -> None:
    scope.store.rights.caller.check_is_owner()
    approved_in(scope.store).delete([_with_id(ApprovedAnswers(scope).all, answer_id)])


def taught(scope: Scope) -> list[Taught]:
    """Those that are held back come first."""
    scope.store.rights.caller.check_is_owner()
    answers = ApprovedAnswers(scope)
    found = (_described(scope, answers, each) for each in answers.all)
    return sorted(found, key=lambda each: (not each.is_held, each.questions[0].casefold()))


def as_eval_questions(answers: list[Taught]) -> str:
    """A line for each wording. One that is held back has no right answer."""
    lines = (
        {
            "id": f"{answer.id}-{number}",
            "question": question,
            "answers": [max(answer.text.split("\n"), key=len)[:_WORDS_TO_CHECK].strip()],
            "sources": [answer.source] if answer.source else [],
        }
        for answer in answers
        for number, question in enumerate([] if answer.is_held else answer.questions, start=1)
    )
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _wordings(
    known: list[ApprovedAnswer], lesson: Lesson, answer_id: str | None
) -> tuple[ApprovedAnswer | None, list[str]]:
    """The answer that it replaces, and its questions. Teaching one again keeps its others."""
    questions = {wording_of(each): each for each in map(_checked, lesson.questions)}
    same = (each for each in known if next(iter(questions)) in each.wordings)
    old = _with_id(known, answer_id) if answer_id else next(same, None)
    if old and not answer_id:
        questions = dict(zip(old.wordings, old.questions, strict=True)) | questions
    for other in (each for each in known if each is not old):
        if shared := questions.keys() & {*other.wordings}:
            raise UsageError(notice("wording_taken", questions[min(shared)]))
    if len(questions) > _MOST_WORDINGS:
        raise UsageError(notice("too_many_wordings", _MOST_WORDINGS))
    return old, [*questions.values()]


def _checked(question: str) -> str:
    if parsed(text := " ".join(checked_question(question).split())).small_talk:
        raise UsageError(notice("only_small_talk", text))
    return text


def _with_id(known: list[ApprovedAnswer], answer_id: str) -> ApprovedAnswer:
    if found := next((each for each in known if each.id == answer_id), None):
        return found
    raise NotFoundError(notice("no_such_answer", answer_id))


def _audiences(scope: Scope, answer: ApprovedAnswer) -> list[list[str]]:
    section, rights = answer.section, scope.store.rights
    of_its_source = rights.audiences().of(places_of(section)[0]) if section else []
    return [*filter(None, [answer.groups]), *of_its_source]


def _described(scope: Scope, answers: ApprovedAnswers, answer: ApprovedAnswer) -> Taught:
    passages, section = answers.passages_of(answer, answer.questions[0]), answer.section
    place = passages[0] if passages and section else section
    return Taught(
        **answer.model_dump(include={"id", "questions", "groups", "approved"}),
        text="\n\n".join(passage.text for passage in passages),
        source=place.source if place else "",
        document=place.document if place else "",
        heading=place.heading if place else "",
        restricted_to=_audiences(scope, answer),
        is_held=not passages,
        is_gone=section is not None and not scope.entry(section.document),
    )


def _section(scope: Scope, lesson: Lesson) -> Section:
    entry = document_named(scope, lesson.source)
    passages = scope.passages_of(entry.version)
    part = part_named(passages, lesson.heading, None)
    centre = next((each for each in part if each.position == lesson.position), None)
    if not centre and sum(size_of(each.text) for each in part) > _LONGEST_SECTION:
        question, inside = lesson.questions[0], {each.id for each in part}
        hits = [h for h in scope.hits(question, 200, [entry.id]) if h.passage.id in inside]
        ranked = scope.reranked(question, hits[: TUNING.candidates], 1) if hits else []
        centre = ranked[0].passage if ranked else part[0]
    shown = _around(centre, part) if centre else _first_run(part)
    shared = zip(*(each.headings for each in shown), strict=False)
    heading = " > ".join(names[0] for names in takewhile(lambda n: len(set(n)) == 1, shared))
    watched = under(heading, passages)
    digest, offsets = digest_and_offsets(watched)
    ids = [each.id for each in watched]
    return Section(
        **entry.model_dump(include={"root", "source", "revision"}),
        document=entry.id,
        heading=heading,
        digest=digest,
        start=offsets[ids.index(shown[0].id)],
        end=offsets[ids.index(shown[-1].id) + 1],
    )


def _first_run(part: list[StoredPassage]) -> list[StoredPassage]:
    """A heading that occurs twice would take in all that lies between."""
    gaps = (b for a, b in pairwise(part) if b.position != a.position + 1)
    if second := next(gaps, None):
        raise UsageError(notice("heading_twice", part[0].heading, second.heading))
    return part


def _around(centre: StoredPassage, part: list[StoredPassage]) -> list[StoredPassage]:
    own = (each for each in part if each.shares_section_with(centre))
    nearest = sorted(own, key=lambda each: abs(each.position - centre.position - 0.1))
    sizes = accumulate(size_of(each.text) for each in nearest)
    fitting = sum(size <= _LONGEST_SECTION for size in sizes) or 1
    return sorted(nearest[:fitting], key=lambda each: each.position)
