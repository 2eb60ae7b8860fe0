"""The owner's list of what was asked. It holds no names, and no time finer than the day."""

import time
from collections import Counter, defaultdict
from datetime import date

from pydantic import BaseModel, Field

from citewise.core.access import acting
from citewise.core.passage import point_id
from citewise.language.terms import content_words, terms
from citewise.store.records import Record
from citewise.team.approved import wording_of
from citewise.team.people import DAY
from citewise.team.storage import TeamCollection, TeamRecords

_MOST_OF_EACH = 20


class Asked(Record):
    run: str  # These two are hashes, by which a rating or a deletion finds it.
    thread: str
    collection: str
    question: str
    is_answered: bool
    source: str = ""
    helpful: bool | None = None
    comment: str = ""
    day: str
    expires: int  # The end of the time that its asker was told.

    @property
    def key(self) -> str:
        return self.run

    @property
    def parent(self) -> str:
        return self.thread


class QuestionGroup(BaseModel):
    """Questions with the same words, in any order or form."""

    id: str
    question: str
    wordings: list[str] = Field(description="The others in which it was asked.")
    count: int
    unanswered: int
    disliked: int
    comments: list[str]
    sources: list[str] = Field(description="What its answers cited first.")
    last_asked: str
    is_approved: bool = Field(default=False, description="It has an approved answer by now.")


class Questions:
    def __init__(self, collection: TeamCollection) -> None:
        self._collection, self._records = collection, TeamRecords(collection, "question", Asked)

    def note(self, run_id: str, thread_id: str, days: int, **asked: str | bool) -> None:
        ids = {"run": point_id(run_id), "thread": point_id(thread_id)}
        # Rounded down, so that it does not tell when in the day it was asked.
        expires = int(time.time() // DAY + days) * DAY
        today = {"day": date.today().isoformat(), "expires": expires}
        self._records.save(Asked.model_validate(ids | today | asked))

    def rate(self, run_id: str, thread_id: str, helpful: bool | None, comment: str) -> None:
        asked = self._records.get(point_id(run_id))
        if asked and asked.thread == point_id(thread_id):
            asked.helpful, asked.comment = helpful, comment
            self._records.save(asked)

    def forget(self, thread_id: str) -> None:
        self._records.delete(self._records.all(point_id(thread_id)))

    def forget_expired(self) -> None:
        self._records.delete(each for each in self._records.all() if each.expires <= time.time())
        self._collection.erase()

    def dismiss(self, group: str | None) -> None:
        """With None, every question of every collection."""
        acting.get().check_is_owner()
        self._records.delete(each for each in self._records.all() if group in (None, _group(each)))

    def grouped(self, collection: str) -> list[QuestionGroup]:
        acting.get().check_is_owner()
        self.forget_expired()
        groups = defaultdict(list)
        for asked in (each for each in self._records.all() if each.collection == collection):
            groups[_group(asked)].append(asked)
        return [_summary(key, members) for key, members in groups.items()]


def most_wanting_first(groups: list[QuestionGroup]) -> list[QuestionGroup]:
    def need(group: QuestionGroup) -> tuple[bool, int, int, str]:
        failures = group.disliked + (0 if group.is_approved else group.unanswered)
        return bool(failures), failures, group.count, group.last_asked

    return sorted(groups, key=need, reverse=True)


def _group(asked: Asked) -> str:
    words = sorted({terms(word)[0] for word in content_words(asked.question) if terms(word)})
    return point_id(asked.collection, *(words or [asked.question.casefold()]))


def _summary(key: str, members: list[Asked]) -> QuestionGroup:
    wordings: dict[str, str] = {}
    for text, _ in Counter(each.question for each in members).most_common():
        wordings.setdefault(wording_of(text), text)
    question, *others = wordings.values()
    return QuestionGroup(
        id=key,
        question=question,
        wordings=others[:_MOST_OF_EACH],
        count=len(members),
        unanswered=sum(not each.is_answered for each in members),
        disliked=sum(each.helpful is False for each in members),
        comments=sorted(each.comment for each in members if each.comment),
        sources=sorted({each.source for each in members if each.source}),
        last_asked=max(each.day for each in members),
    )
