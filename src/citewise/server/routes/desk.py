"""What a help desk shows to everyone who may ask."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from citewise.core.access import acting
from citewise.core.answer import Sources, Within
from citewise.language.language import well_formed
from citewise.server.routes.requests import LibraryRequest
from citewise.server.shared import library
from citewise.tables.suggestions import MOST_SUGGESTIONS
from citewise.team.approved import ApprovedAnswers
from citewise.team.desk import Face

router = APIRouter(tags=["Help desk"])


class Typed(LibraryRequest):
    text: str = Field(min_length=1, max_length=500)
    within: Within = None


class Suggestions(BaseModel):
    suggestions: list[str]


@router.get("/desk")
def face() -> Face:
    """Its name and welcome. A starter whose approved answer is closed to the caller is left out."""
    desk = library.desk.get()
    if acting.get().collections is not None:  # It may be an answer in one that they cannot see.
        desk.starters = []
    for name in library.collections() if desk.starters else ():
        answers = ApprovedAnswers(library.scope(name))
        desk.starters = [each for each in desk.starters if not answers.is_withheld(each)]
    return Face(**desk.model_dump(include={*Face.model_fields}))


@router.post("/suggestions")
def suggestions(body: Typed, collection: str | None = None) -> Suggestions:
    """The questions with approved answers that are nearest to what has been typed."""
    scope = library.scope(body.collection_or(collection), Sources(within=body.within))
    near = ApprovedAnswers(scope).similar(well_formed(body.text), MOST_SUGGESTIONS)
    return Suggestions(suggestions=[each.question for each in near])
