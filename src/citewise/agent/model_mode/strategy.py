"""Model mode, step by step. Where it raises CannotHelpError, quote mode does the step."""

from citewise.agent.chat_models import ChatModels
from citewise.agent.evidence.evidence import Query, for_writing, untried
from citewise.agent.model_mode.calls import ModelCalls
from citewise.agent.model_mode.drafting import LOWEST_SCORE, batches_for, written_draft
from citewise.agent.model_mode.planning import next_calls
from citewise.agent.model_mode.prompt_sections import history_section, prompt, sources_section
from citewise.agent.model_mode.routing import advise
from citewise.agent.model_mode.verifying import check_draft
from citewise.agent.strategy import (
    CannotHelpError,
    Decision,
    Draft,
    Graded,
    Proposal,
    Redraft,
    Rewrite,
    Supported,
    Unsupported,
)
from citewise.agent.turn import Turn
from citewise.checking.layout import strip_markers
from citewise.models.completions import json_in
from citewise.tables.loading import has_header


class ModelMode:
    def __init__(self, turn: Turn, chat: ChatModels) -> None:
        self._turn = turn
        self._model, self._judge = ModelCalls(turn, chat.writer), ModelCalls(turn, chat.judge)

    async def grade(self, graded: Graded) -> Decision:
        turn, score = self._turn, await self._score(graded)
        if not self._model.left:
            raise CannotHelpError
        is_about_a_table = turn.state["table_doubt"] and has_header(graded.evidence[0].passage)
        if self._has_yet_to_route and is_about_a_table and turn.budget.tool_calls:
            return Decision(score, "table")
        if self._has_yet_to_route and turn.history:
            return Decision(score, "follow-up")
        strong = bool(graded.evidence) and score >= turn.context.score_threshold
        if strong and graded.hops:
            return Decision(score, "second hop")
        kinds = {passage.kind for passage in graded.unseen}
        # The model gets its say on middling evidence, once it has had the chance to search better.
        middling = turn.state["route"] == "tools" or score >= min(
            LOWEST_SCORE, turn.context.score_threshold
        )
        if kinds and (strong or "tool" in kinds or (middling and not self._has_yet_to_route)):
            return Decision(score, "answer")
        return Decision(score, "weak evidence" if self._can_rewrite else "give up")

    async def rewrite(self, may_retry: bool) -> Rewrite:
        turn, state = self._turn, self._turn.state
        if not self._model.has_spare:
            raise CannotHelpError
        if state["rewrite_for"] == "table":
            return Rewrite(helper="tools")
        advice = await advise(turn, self._model)
        if (advice.reading, advice.helper) != ("passages", "documents"):
            return Rewrite(reading=advice.reading, helper=advice.helper)
        follows_up = state["rewrite_for"] == "follow-up"
        reworded = advice.question if follows_up and advice.question != turn.question else ""
        texts = [reworded, *advice.queries, state["missing"]] if may_retry or follows_up else []
        queries = untried((Query(text=text) for text in texts), state["searched"])
        is_retry = may_retry and not reworded
        if is_retry and not queries:
            raise CannotHelpError
        return Rewrite(queries, is_retry, question=reworded or None)

    async def plan(self) -> Proposal:
        turn = self._turn
        if turn.state["helper"] != "tools" or not (
            self._model.has_spare and turn.budget.tool_calls
        ):
            raise CannotHelpError
        return await next_calls(turn, self._model)

    async def generate(self) -> Draft:
        if not self._model.left:
            raise CannotHelpError
        draft = await written_draft(self._turn, self._model)
        self._turn.report("a draft" if draft.text else f"missing: {draft.missing}")
        return draft

    async def verify(self, draft: Draft) -> Supported | Unsupported | Redraft:
        turn = self._turn
        if not draft.text:
            if not draft.missing:
                raise CannotHelpError  # The draft is quote mode's own.
            turn.report("nothing to check")
            return Unsupported(self._can_rewrite, draft.missing)
        checked = await check_draft(turn, self._judge, draft)
        if draft.missing and isinstance(checked, Supported) and turn.state["reading"] == "passages":
            turn.warn("The model says that the sources answer only a part of the question.")
        return checked

    async def respond(self) -> str:
        turn = self._turn
        history = history_section(turn.history, self._model.prompt_tokens)
        request = prompt(turn.context.chat_prompt, history, turn.state["original_query"])
        return strip_markers((await self._model.ask(request, on_text=turn.show_draft)).text)

    @property
    def _has_yet_to_route(self) -> bool:
        return self._turn.state["helper"] is None and self._model.has_spare

    @property
    def _can_rewrite(self) -> bool:
        return self._has_yet_to_route or self._turn.budget.can_search_again

    async def _score(self, graded: Graded) -> float:
        turn, model = self._turn, self._model
        if turn.context.grader != "model" or not graded.is_new or not model.has_spare:
            return graded.score
        fitting = batches_for(turn, model, for_writing(graded.evidence, turn.context.top_k))[0]
        sources, question = sources_section(fitting), f"Question: {turn.question}"
        reply = await model.ask(prompt(turn.context.grade_prompt, sources, question))
        score = json_in(reply.text).get("score")
        if isinstance(score, int | float) and 0 <= score <= 1:
            return float(score)
        turn.warn("The model gave no usable grade, so the local one was used.")
        return graded.score
