"""What only an owner may do: people, restrictions, the list of questions and approved answers."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from citewise.core.access import Groups, Role, acting
from citewise.library import teaching
from citewise.library.teaching import Lesson, Taught
from citewise.server.routes.requests import LibraryRequest
from citewise.server.shared import library
from citewise.team import restricting
from citewise.team.approved import ApprovedAnswers
from citewise.team.desk import Desk
from citewise.team.people import INVITATION_DAYS, Person
from citewise.team.questions import QuestionGroup, most_wanting_first
from citewise.team.restricting import Listed


async def _is_an_owner() -> None:
    acting.get().check_is_owner()


router = APIRouter(tags=["Owner"], dependencies=[Depends(_is_an_owner)])


class NewPerson(BaseModel, extra="forbid"):
    name: str
    role: Role = "reader"
    groups: Groups = []


class Change(BaseModel, extra="forbid"):
    role: Role | None = None
    groups: Groups | None = None


class Member(BaseModel):
    name: str
    role: Role
    groups: list[str]
    provider_groups: list[str] = Field(description="From their last sign-in.")


class NewKey(BaseModel):
    name: str
    key: str = Field(description="It is not stored, and cannot be shown again.")


class Invitation(BaseModel):
    name: str
    link: str = Field(description="From the page's address on, unless CITEWISE_PUBLIC_URL is set.")
    days: int = INVITATION_DAYS


class Restricting(LibraryRequest):
    path: str = Field(min_length=1, max_length=2048, description="As `within` names it, or whole.")
    groups: Groups


class QuestionList(BaseModel):
    questions: list[QuestionGroup]
    keep_questions: int = Field(description="Days. With 0, no more are being kept.")


class DeskInUse(Desk):
    fixed: list[str] = Field(description="The fields that the environment sets.")
    has_provider: bool = Field(description="Whether people can sign in by OpenID Connect.")


@router.get("/people")
def people() -> dict[str, list[Member]]:
    return {"people": list(map(_member, library.people.all()))}


@router.post("/people")
def add_person(body: NewPerson) -> NewKey:
    """From the first person on, the server asks everyone for a key."""
    person, key = library.people.add(body.name, body.role, body.groups)
    return NewKey(name=person.name, key=key)


@router.patch("/people/{name}")
def change_person(name: str, body: Change) -> Member:
    return _member(library.people.change(name, body.role, body.groups))


@router.delete("/people/{name}", status_code=204)
def remove_person(name: str) -> None:
    library.people.remove(name)


@router.post("/people/{name}/key")
def replace_key(name: str) -> NewKey:
    """Their old key, sessions and invitations stop working at once."""
    return NewKey(name=name, key=library.people.replace_key(name))


@router.post("/people/{name}/invitation")
def invite(name: str) -> Invitation:
    """A link that signs them in, once."""
    page = (library.settings.public_url or "").rstrip("/")
    return Invitation(name=name, link=f"{page and page + '/'}#invite={library.people.invite(name)}")


@router.get("/restrictions")
def restrictions(collection: str | None = None) -> dict[str, list[Listed]]:
    return {"restrictions": restricting.listed(library.store(collection))}


@router.put("/restrictions")
def restrict(body: Restricting, collection: str | None = None) -> Listed:
    """Only those groups, and owners, may read that file or folder."""
    store = library.store(body.collection_or(collection))
    return restricting.restrict(store, body.path, body.groups)


@router.delete("/restrictions", status_code=204)
def lift(path: str, collection: str | None = None) -> None:
    restricting.lift(library.store(collection), path)


@router.get("/questions")
def questions(collection: str | None = None) -> QuestionList:
    """What was asked, with the unanswered and the disliked first."""
    groups = library.questions.grouped(library.name_of(collection))
    answers = ApprovedAnswers(library.scope(collection))
    for group in groups:
        group.is_approved = answers.exact(group.question) is not None
    days = library.desk.get().keep_questions
    return QuestionList(questions=most_wanting_first(groups), keep_questions=days)


@router.delete("/questions/{group}", status_code=204)
def dismiss(group: str) -> None:
    library.questions.dismiss(group)


@router.get("/approved")
def approved(collection: str | None = None) -> dict[str, list[Taught]]:
    return {"approved": teaching.taught(library.scope(collection))}


@router.get("/approved/questions")
def approved_questions(collection: str | None = None) -> dict[str, str]:
    """As JSON Lines for `citewise eval`."""
    return {"lines": teaching.as_eval_questions(teaching.taught(library.scope(collection)))}


@router.post("/approved")
def teach(body: Lesson, collection: str | None = None) -> Taught:
    """It replaces any answer to the first question."""
    return teaching.teach(library.scope(collection), body)


@router.put("/approved/{answer}")
def edit(answer: str, body: Lesson, collection: str | None = None) -> Taught:
    """With neither a text nor a source, only the wordings and the groups change."""
    return teaching.teach(library.scope(collection), body, answer)


@router.delete("/approved/{answer}", status_code=204)
def withdraw(answer: str, collection: str | None = None) -> None:
    teaching.withdraw(library.scope(collection), answer)


@router.get("/desk/settings")
def desk() -> DeskInUse:
    known = {"fixed": [*library.desk.fixed], "has_provider": bool(library.settings.oidc_issuer)}
    return DeskInUse.model_validate(dict(library.desk.get()) | known)


@router.patch("/desk/settings")
def change_desk(body: Desk) -> DeskInUse:
    """Only the fields that are given change. `keep_questions` 0 also deletes those kept."""
    changes = body.model_dump(exclude_unset=True)
    library.desk.change(changes)
    if changes.get("keep_questions") == 0:
        library.questions.dismiss(None)
    return desk()


def _member(person: Person) -> Member:
    claims = library.people.claims.get(person.identity)
    return Member(**dict(person), provider_groups=claims.groups if claims else [])
