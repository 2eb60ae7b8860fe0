"""Try a chat model before it is saved, for `citewise init` and for the web page."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool

from citewise.agent.loop.asking import calls_in
from citewise.agent.state import ChatMessage
from citewise.agent.tools.calculator import calculator
from citewise.agent.transcript import as_the_model_said
from citewise.answering.trial import abilities_of
from citewise.core.answer import Json
from citewise.core.errors import BadReplyError, ChatError, RequestRefusedError
from citewise.core.messages import Notice, notice
from citewise.core.settings import Settings
from citewise.language.sizes import cut_to_tokens
from citewise.models.chat import make_chat_model
from citewise.models.completions import Reply, get_reply
from citewise.models.providers import PROVIDERS, provider_at
from citewise.models.replay import to_send_back

# They add up to over a minute, which is the period of most rate limits.
_PAUSES = (1, 3, 8, 20, 40)
_LONGEST_PAUSE = 90
_SUM, _RESULT = "37 * 41", "1517"

_SLOWEST_CALL_OF_AN_AGENT = 30  # Seconds. An agent makes several where the pipeline makes two.
_CALLS_IN_A_DEADLINE = 5
_DEADLINES = (300, 3600)
_PROMPT_SHARE = 0.75


async def tried(settings: Settings, tell: Callable[[Notice], None]) -> Json:
    """The settings that suit a model on a server. Raises ChatError, worded for the user."""
    trial = Trial(settings, tell)
    try:
        await trial.check_it_answers()
    except ChatError as error:
        cause, is_qwen = error.notice, provider_at(settings.openai_base_url) is PROVIDERS["qwen"]
        cures = [notice("key_has_a_region")] if is_qwen and cause.code == "key_refused" else []
        raise ChatError(notice("model_silent", settings.model, cause.then(*cures))) from None
    tell(notice("model_answered", settings.model))
    try:
        return await trial.abilities()
    except ChatError as error:
        raise ChatError(notice("model_stopped_answering", settings.model, error.notice)) from None


class Trial:
    """Each method raises ChatError if the provider fails, as that says nothing about the model."""

    def __init__(self, settings: Settings, tell: Callable[[Notice], None]) -> None:
        self._settings, self._tell = settings, tell
        self._model = make_chat_model(settings, settings.model or "")

    async def check_it_answers(self, is_patient: bool = True) -> None:
        request = [HumanMessage("Reply with the word OK.")]
        try:
            await get_reply(self._model, request, self._settings)
        except ChatError as error:
            # A connection that fails at the first try is a wrong address, more often than not.
            if not (is_patient and error.retryable and error.notice.code != "connection_failed"):
                raise
            await self._patient_reply(request)

    async def abilities(self) -> Json:
        """As settings, so that a weak model makes nothing worse."""
        calls_tools = await self.calls_tools()
        self._tell(notice("trying_questions"))
        able = await abilities_of(self._text)
        style = "writes" if able.writes else "chooses" if able.chooses else "only_rewords"
        self._tell(notice(f"model_{style}"))
        return {
            "model_calls_tools": calls_tools,
            "answer_style": "write" if able.writes else "quote",
            "model_chooses": able.chooses,
        }

    async def pace(self) -> Json:
        """As settings. On a processor, reading a full prompt takes most of a call's time."""
        self._tell(notice("timing_a_prompt"))
        size = int(self._settings.context_tokens * _PROMPT_SHARE)
        log = " ".join(f"The ferry of day {n} left on time and came back." for n in range(size))
        request = HumanMessage(f"{cut_to_tokens(log, size)}\n\nSum this log up in two sentences.")
        patient = self._settings.model_copy(update={"model_timeout": _DEADLINES[1]})
        began = time.monotonic()
        with suppress(BadReplyError):
            await get_reply(make_chat_model(patient, patient.model or ""), [request], patient)
        return self.settings_for(time.monotonic() - began)

    def settings_for(self, seconds: float) -> Json:
        """`seconds` is how long one full call takes."""
        deadline = min(max(_DEADLINES[0], round(seconds * _CALLS_IN_A_DEADLINE)), _DEADLINES[1])
        is_slow = seconds > _SLOWEST_CALL_OF_AN_AGENT
        self._tell(notice("prompt_timed", f"{seconds:.0f}", deadline))
        if is_slow:
            self._tell(notice("too_slow_for_tools"))
        timeout = max(self._settings.model_timeout, round(2 * seconds))
        chosen: Json = {"deadline_seconds": deadline, "model_timeout": timeout}
        return chosen | ({"model_calls_tools": False} if is_slow else {})

    async def calls_tools(self) -> bool:
        """A whole round trip. Some providers refuse only the request that carries the result."""
        request: list[BaseMessage] = [HumanMessage(f"Use the calculator to work out {_SUM}.")]
        try:
            first = await self._patient_reply(request, [calculator])
            cause = notice("no_tool_called")
            if first.message.tool_calls:
                second = await self._patient_reply(
                    request + _with_results(first.message), [calculator]
                )
                if _RESULT in "".join(filter(str.isdigit, second.text)):
                    self._tell(notice("model_calls_tools"))
                    return True
                cause = notice("tool_result_unused")
        except (BadReplyError, RequestRefusedError) as error:
            cause = error.notice
        self._tell(notice("model_lacks_tools", cause))
        return False

    async def _text(self, messages: Sequence[BaseMessage]) -> str:
        try:
            return (await self._patient_reply(messages)).text
        except BadReplyError:
            return ""

    async def _patient_reply(
        self, messages: Sequence[BaseMessage], tools: Sequence[BaseTool] = ()
    ) -> Reply:
        """It waits out a rate limit or a short outage. An empty reply is asked for once more."""
        for attempt, pause in enumerate(_PAUSES):
            try:
                return await get_reply(self._model, messages, self._settings, tools)
            except ChatError as error:
                is_the_models = attempt > 0 and isinstance(error, BadReplyError)
                if is_the_models or not error.retryable or error.wait > _LONGEST_PAUSE:
                    raise
                seconds = max(pause, error.wait)
                self._tell(notice("trying_again", f"{seconds:.0f}", error.notice))
                await asyncio.sleep(seconds)
        return await get_reply(self._model, messages, self._settings, tools)


def _with_results(reply: AIMessage) -> list[BaseMessage]:
    said = ChatMessage(type="ai", calls=calls_in(reply), replayed=to_send_back(reply))
    return [as_the_model_said(said), *(ToolMessage(_RESULT, tool_call_id=c.id) for c in said.calls)]
