import asyncio

from citewise.agent.evidence import for_writing
from citewise.agent.fallback import quotations
from citewise.agent.nodes.survey import read_for_survey
from citewise.agent.surveys import SURVEYS
from citewise.agent.turn import Turn
from citewise.agent.writing import Draft, batches_for, write


async def generate(turn: Turn) -> None:
    """Written by the model if there is one to ask, and otherwise quoted."""
    passages = for_writing(turn.evidence, turn.context.top_k)
    if turn.state["intent"] in SURVEYS:
        draft = await read_for_survey(turn)
    else:
        fitting, *left_out = batches_for(turn, passages)
        draft = await write(turn, [fitting])
        if draft and left_out:
            turn.warn(
                f"Only {len(fitting)} of {len(passages)} passages fitted the model's context."
            )
    if draft is None:
        draft = Draft(quotes=await asyncio.to_thread(quotations, turn))
        turn.report(f"{len(draft.quotes)} quotation{'' if len(draft.quotes) == 1 else 's'}")
    else:
        turn.report("a draft" if draft.text else f"missing: {draft.missing}")
    turn.set(
        draft=draft.model_dump(),
        shown=list(dict.fromkeys([*turn.state["shown"], *(passage.id for passage in passages)])),
        generations=turn.state["generations"] + 1,
    )
