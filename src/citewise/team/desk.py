"""The desk's own face, and the settings that an owner can change while the server runs."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from citewise.core.access import Groups, acting
from citewise.core.answer import Json
from citewise.core.errors import UsageError
from citewise.core.messages import notice
from citewise.core.settings import LONGEST_KEEPING, Settings, variable_name
from citewise.store.records import Record
from citewise.team.storage import TeamCollection, TeamRecords

# It goes into a header, so nothing else may pass.
_ORIGIN = re.compile(r"https?://[a-z\d.-]+(?::\d{1,5})?")
_ALSO_SETTINGS = ("keep_questions", "oidc_domains", "oidc_groups")


def _as_origin(address: str) -> str:
    if not _ORIGIN.fullmatch(origin := address.strip().rstrip("/").lower()):
        raise UsageError(notice("origin_shape", address))
    return origin


class Face(Record, extra="forbid"):
    """What every asker sees."""

    name: str = Field(default="", max_length=60)
    welcome: str = Field(default="", max_length=1000)
    starters: list[Annotated[str, Field(min_length=1, max_length=200)]] = Field(
        default=[], max_length=8, description="Questions to begin with."
    )
    contact: str = Field(default="", max_length=300, description="Whom to ask, with no answer.")
    keep_questions: int = Field(
        default=0, ge=0, le=LONGEST_KEEPING, description="Days. With 0, none are kept."
    )


class Desk(Face):
    origins: list[Annotated[str, AfterValidator(_as_origin)]] = Field(
        default=[], max_length=20, description="The sites that may put the chat in their pages."
    )
    oidc_domains: Groups = Field(default=[], description="Whose addresses may sign in.")
    oidc_groups: Groups = Field(default=[], description="Whose members may sign in.")

    @property
    def key(self) -> str:
        return ""


class DeskSettings:
    def __init__(self, collection: TeamCollection, settings: Settings) -> None:
        self.records = TeamRecords(collection, "desk", Desk)
        given = settings.model_dump(include={*_ALSO_SETTINGS})
        self.fixed = {name: value for name, value in given.items() if value not in (None, ())}

    def get(self) -> Desk:
        """The environment outranks what was saved."""
        return Desk.model_validate(dict(self.records.get("") or Desk()) | self.fixed)

    def change(self, changes: Json) -> Desk:
        acting.get().check_is_owner()
        if clashing := changes.keys() & self.fixed.keys():
            raise UsageError(notice("set_in_environment", variable_name(min(clashing))))
        self.records.save(Desk.model_validate(dict(self.records.get("") or Desk()) | changes))
        return self.get()
