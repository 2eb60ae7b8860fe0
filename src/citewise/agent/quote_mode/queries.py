"""New queries that need no chat model."""

from citewise.agent.evidence.evidence import Query, untried, words_of
from citewise.agent.evidence.second_hop import hop_queries
from citewise.agent.question.follow_ups import with_earlier_subject
from citewise.agent.turn import Turn


def next_queries(turn: Turn) -> list[Query]:
    """The first kind that has not been tried, from the likeliest to the last resort."""
    state, searched = turn.state, turn.state["searched"]
    asked = words_of(turn.question, turn.evidence)
    earlier = "" if state["retry_count"] else with_earlier_subject(turn.question, turn.history)
    keywords = " ".join(asked.words) if len(searched) == 1 else ""
    return (
        untried([Query(text=state["missing"])], searched)
        or untried([Query(text=earlier)], searched)
        or untried(hop_queries(asked, turn.evidence), searched)
        or untried([Query(text=keywords)], searched)
    )
