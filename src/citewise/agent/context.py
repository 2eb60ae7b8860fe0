"""What a caller may change for one run, and its ceilings. Never an address, a key or a path."""

from typing import Any, Literal

from pydantic import Field

from citewise.answering import prompts
from citewise.core.answer import Sources
from citewise.core.errors import SettingsError
from citewise.core.settings import Settings

DEFAULT_CEILINGS = {
    "max_retries": 5,
    "top_k": 20,
    "max_llm_calls": 12,
    "max_tool_calls": 30,
    "deadline_seconds": 300,
    "max_documents": 100,
    "max_reading_calls": 20,
}


def _prompt(default: str, node: str, description: str) -> Any:
    studio: dict[str, Any] = {"langgraph_nodes": [node], "langgraph_type": "prompt"}
    return Field(default, max_length=4000, description=description, json_schema_extra=studio)


Strategy = Literal["agent", "pipeline"]


class Context(Sources):
    strategy: Strategy | None = Field(
        default=None, description="Unset, it is `agent` if the chat model can call tools."
    )
    collection: str | None = Field(
        default=None, max_length=64, description="The collection to ask, if not the server's own."
    )
    max_retries: int = Field(
        default=3,
        ge=0,
        le=10,
        description="How many times a search with weak evidence is rewritten and tried again.",
    )
    score_threshold: float = Field(
        default=0.54,
        ge=0,
        le=1,
        description="The chance of being right that is needed to quote with no model's say.",
    )
    top_k: int = Field(
        default=5, ge=1, le=50, description="How many passages are kept as evidence and returned."
    )
    max_llm_calls: int = Field(
        default=12, ge=0, le=50, description="Requests to the chat model in a turn; 0 only quotes."
    )
    max_tool_calls: int = Field(default=30, ge=0, le=100, description="Tool calls in a turn.")
    deadline_seconds: float = Field(
        default=300,
        gt=0,
        le=3600,
        description="After this long, the turn ends with the best answer so far.",
    )
    max_documents: int = Field(
        default=40, ge=1, le=500, description="Documents listed, or checked one by one, in a turn."
    )
    max_reading_calls: int = Field(
        default=20, ge=1, le=40, description="The agent's calls of read_document in a turn."
    )
    history_turns: int = Field(
        default=3, ge=0, le=20, description="Earlier turns that a follow-up may refer to."
    )
    grader: Literal["local", "model"] = Field(
        default="local", description="What scores the evidence: the reranker or the chat model."
    )
    answer_style: Literal["write", "quote"] | None = Field(
        default=None,
        description="With `quote`, a chat model searches and chooses, and code quotes.",
    )
    brief: bool = Field(
        default=False, description="For a cell of a grid: one look, and only the words that answer."
    )
    unlisted: bool = Field(default=False, description="Keep it off the owner's list of questions.")
    documents_only: bool = Field(default=False, description="Never chat beyond greetings.")
    web_fallback: bool = Field(
        default=False, description="Search the web when the documents lack the answer."
    )
    rewrite_prompt: str = _prompt(prompts.REWRITE, "rewrite", "For writing the pipeline's queries.")
    answer_prompt: str = _prompt(prompts.ANSWER, "generate", "For writing the answer.")
    choose_prompt: str = _prompt(prompts.CHOOSE, "generate", "For choosing what to quote.")
    grade_prompt: str = _prompt(prompts.GRADE, "grade", "For scoring evidence.")
    verify_prompt: str = _prompt(prompts.JUDGE, "verify", "For judging doubtful sentences.")
    plan_prompt: str = _prompt(
        prompts.PLAN, "plan", "For calling tools. The agent gets answer_prompt after it."
    )
    chat_prompt: str = _prompt(prompts.CHAT, "respond", "For replies not from the documents.")

    @property
    def asks_for_the_pipeline(self) -> bool:
        """By name, or by a setting that only the pipeline has."""
        return self.strategy == "pipeline" or (
            self.strategy is None
            and (
                not self.max_tool_calls
                or self.answer_style == "quote"
                or self.grader == "model"
                or self.rewrite_prompt != prompts.REWRITE
            )
        )

    @property
    def sources(self) -> Sources:
        return Sources(within=self.within, since=self.since, until=self.until)


def ceilings_in(settings: Settings) -> dict[str, int]:
    ceilings = dict(DEFAULT_CEILINGS)
    for name, _, value in (entry.partition("=") for entry in settings.ceilings):
        if name not in ceilings or not _is_in_range(name, value):
            raise SettingsError(
                f"CITEWISE_CEILINGS is like max_llm_calls=8, in range, for {', '.join(ceilings)}."
            )
        ceilings[name] = int(value)
    return ceilings


def _is_in_range(name: str, value: str) -> bool:
    try:
        Context.model_validate({name: int(value)})
    except ValueError:
        return False
    return True
