"""What the model is given to read, and what it may say in place of an answer."""

from citewise.agent.model_mode.calls import CannotHelpError, ModelCalls
from citewise.agent.turn import Turn
from citewise.answering.checking.drafts import markers_in, strip_markers
from citewise.answering.citations import CandidateAnswer
from citewise.answering.prompts import INSTEAD, in_batches
from citewise.core.messages import notice
from citewise.core.passage import StoredPassage
from citewise.language.sizes import estimate_tokens
from citewise.search.evidence import for_writing
from citewise.search.tuning import TUNING

_FEWEST_SECTIONS = 3
_LONGEST_SECTION = 8000
_BYTES_PER_TOKEN = 3
_LONGEST_QUERY = 200


def sections_for(turn: Turn, model: ModelCalls) -> list[StoredPassage]:
    """All that it has yet to see, likeliest first. The first few are as long as they can be."""
    drafting = turn.drafting
    if turn.request.coverage == "place":
        return [item.passage for item in turn.search.evidence]
    if drafting.draft and drafting.faults and drafting.draft.text:  # A redraft needs the same ones.
        return drafting.draft.sources
    sections = list(drafting.carried)
    longest = min(_LONGEST_SECTION, model.prompt_tokens * _BYTES_PER_TOKEN // _FEWEST_SECTIONS // 2)
    unseen = [each for each in for_writing(turn.search.evidence) if not drafting.has_seen(each)]
    for most, size in (
        (_FEWEST_SECTIONS, max(longest, TUNING.stretch)),
        (len(unseen), TUNING.stretch),
    ):
        rest = [
            p
            for p in unseen
            if not any(p.version == s.version and p.text in s.text for s in sections)
        ]
        sections += turn.scope.stretches.around(rest, most, size)
    return list({passage.id: passage for passage in sections}.values())


def fitting(
    turn: Turn, model: ModelCalls, passages: list[StoredPassage], framing: str
) -> list[StoredPassage]:
    """As many as fit beside `framing`. The trace names them."""
    [given, *_] = in_batches(passages, model.prompt_tokens - estimate_tokens(framing)) or [[]]
    if not given:
        raise CannotHelpError
    if len(given) < min(len(passages), _FEWEST_SECTIONS):
        turn.warn(notice("context_full", len(given), len(passages)))
    places = [" · ".join(filter(None, [each.source, *each.headings[-1:]])) for each in given]
    turn.report(f"the model is reading {len(given)} of {len(passages)} sections", given=places)
    return given


def note_what_it_asks_for(draft: CandidateAnswer, reply: str, question: str) -> None:
    if not (said := INSTEAD.search(reply)):
        return
    numbered = dict(enumerate(draft.sources, start=1))
    draft.missing = question
    if said["query"] is not None:
        draft.missing = strip_markers(said["query"]).strip(" :：*")[:_LONGEST_QUERY] or question
        draft.still_needed = [numbered[n] for n in markers_in(said["query"]) if n in numbered]
    elif said["source"]:
        draft.read_on = numbered.get(int(said["source"]))
    else:
        draft.is_absent = True
