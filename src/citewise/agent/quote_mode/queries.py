"""Queries that need no chat model."""

from citewise.agent.evidence.evidence import Query, untried, words_of
from citewise.agent.evidence.second_hop import hop_queries
from citewise.agent.question.follow_ups import Exchange, joined, leans_back
from citewise.agent.turn import Turn
from citewise.text.questions import asking_part

# For the question alone and joined to the one before: if it leans back, and if it does not.
_NUDGES = {True: (-1.5, 0.5), False: (0.0, -0.7)}


def first_queries(asked: str, question: str, history: list[Exchange]) -> list[Query]:
    """A question after another is searched for both ways, and the grades choose between them."""
    alone, together = _NUDGES[leans_back(question)] if history else (0.0, 0.0)
    queries = [Query(text=question, nudge=alone), Query(text=asked)]
    if history:
        queries.append(Query(text=joined(question, history), is_wording=True, nudge=together))
    return untried(queries, [])


def next_queries(turn: Turn) -> list[Query]:
    """The first kind that has not been tried, from the likeliest to the last resort."""
    state, searched = turn.state, turn.state["searched"]
    asked = words_of(turn.question, turn.evidence)
    keywords = " ".join(asked.words) if len(searched) == 1 else ""
    return (
        untried([Query(text=state["missing"])], searched)
        or untried([Query(text=asking_part(turn.question), is_wording=True)], searched)
        or untried(hop_queries(asked, turn.evidence), searched)
        or untried([Query(text=keywords)], searched)
    )
