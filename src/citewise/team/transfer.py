"""What an owner's export holds beside the documents."""

from pydantic import BaseModel

from citewise.store.rights import Restriction
from citewise.store.store import Store
from citewise.team.approved import ApprovedAnswer, approved_in
from citewise.team.desk import Desk, DeskSettings
from citewise.team.people import Claims, Credential, People, Person, Subject


class _Saved(BaseModel):
    restrictions: list[Restriction] = []
    approved: list[ApprovedAnswer] = []
    people: list[Person] = []
    keys: list[Credential] = []
    subjects: list[Subject] = []
    desk: Desk | None = None


def exported(store: Store, people: People, desk: DeskSettings) -> str:
    """Empty if there is nothing, or if the caller is no owner."""
    if not (store.rights.caller.is_owner and store.collection.exists()):
        return ""
    saved = _Saved(
        restrictions=store.rights.restrictions.all(),
        approved=approved_in(store).all(),
        people=people.records.all(),
        keys=[each for each in people.credentials.all() if each.kind == "key"],
        subjects=people.subjects.all(),
        desk=desk.records.get(""),
    )
    return "" if saved == _Saved() else saved.model_dump_json()


def take_in(data: bytes, store: Store, people: People, desk: DeskSettings) -> int:
    """Nothing that is here is replaced, so nothing is loosened. Returns how many people are new."""
    store.rights.caller.check_is_owner()
    saved, approved = _Saved.model_validate_json(data), approved_in(store)
    store.rights.restrictions.save(*saved.restrictions)
    taken = {name for each in approved.all() for name in (each.id, *each.wordings)}
    approved.save(*(a for a in saved.approved if taken.isdisjoint([a.id, *a.wordings])))
    known = {person.key for person in people.records.all()}
    new = [person for person in saved.people if person.key not in known]
    people.credentials.save(*(key for key in saved.keys if key.person not in known))
    identities = {person.identity for person in new}
    subjects = [s for s in saved.subjects if s.identity in identities]
    people.claims.save(*(Claims(identity=s.identity, subject=s.subject) for s in subjects))
    people.subjects.save(*(s for s in subjects if not people.subjects.get(s.key)))
    people.records.save(*new)
    if saved.desk and not desk.records.get(""):
        desk.records.save(saved.desk)
    return sum(not person.is_removed for person in new)
