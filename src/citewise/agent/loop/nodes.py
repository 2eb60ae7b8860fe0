"""`plan` asks the chat model for tool calls or an answer, and `act` runs the calls."""

from typing import Literal

from citewise.agent.loop.asking import ask_the_model, calls_in, reveal_the_evidence
from citewise.agent.model_calls import with_model
from citewise.agent.state import ChatMessage
from citewise.agent.tools.calls import has_calls_waiting, propose, run_proposed, without_rejected
from citewise.agent.tools.calls_by_code import propose_again, try_the_web_or_abstain
from citewise.agent.turn import Turn
from citewise.answering.citations import DraftAnswer
from citewise.answering.prompts import JUST_CHAT, is_the_word, without_no_answer
from citewise.models.replay import to_send_back


async def plan(turn: Turn) -> Literal["act", "verify", "respond", "abstain", "grade"]:
    if has_calls_waiting(turn):  # After a late decision, or in a resumed turn.
        return "act"
    may_call_tools = turn.budget.tool_calls > 0 and turn.budget.llm_calls > 2
    reply = await with_model(turn, ask_the_model(may_call_tools))
    calls = calls_in(reply.message) if reply else []
    if reply is None or (calls and not may_call_tools):
        turn.report("the pipeline takes over")
        turn.request.strategy, turn.drafting.is_sent_back = "pipeline", False
        return "grade"
    if calls:
        if not (calls := without_rejected(turn, calls)):
            return "abstain"
        propose(turn, calls, to_send_back(reply.message))
        return "act"
    said = ChatMessage(type="ai", text=reply.text, replayed=to_send_back(reply.message))
    turn.tools.transcript.append(said)
    if is_the_word(JUST_CHAT, reply.text) and not turn.context.documents_only:
        turn.report("not a question for the documents")
        return "respond"
    is_an_answer = without_no_answer(reply.text) and not is_the_word(JUST_CHAT, reply.text)
    if not (is_an_answer and turn.drafting.sources) and await reveal_the_evidence(turn):
        return await plan(turn)
    if not is_an_answer:
        turn.report("the sources do not hold the answer")
        turn.drafting.refusals += 1
        return try_the_web_or_abstain(turn)
    turn.report("a draft")
    turn.drafting.draft = DraftAnswer(text=reply.text)
    return "verify"


async def act(turn: Turn) -> Literal["plan", "grade"]:
    if turn.tools.tries_again:
        propose_again(turn)  # They are saved as proposed first, so that a kill cannot repeat them.
        return "plan"
    await run_proposed(turn)
    return "plan" if turn.request.strategy == "agent" or turn.outcome.pending else "grade"
