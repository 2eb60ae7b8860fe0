"""What is left of a turn's time, calls and retries."""

from dataclasses import dataclass

from citewise.agent.context import Context
from citewise.agent.state import State

_MOST_GENERATIONS = 3


@dataclass(frozen=True)
class Budget:
    state: State
    context: Context

    @property
    def seconds(self) -> float:
        return self.context.deadline_seconds - self.state["seconds"]

    @property
    def llm_calls(self) -> int:
        usable = self.state["model_up"] and self.seconds > 0
        return self.context.max_llm_calls - self.state["llm_calls"] if usable else 0

    @property
    def tool_calls(self) -> int:
        return self.context.max_tool_calls - self.state["tool_calls"] if self.seconds > 0 else 0

    @property
    def can_retry(self) -> bool:
        within = self.state["retry_count"] < self.context.max_retries and self.seconds > 0
        return within and not self.state["exhausted"]

    @property
    def can_search_again(self) -> bool:
        """Only a turn that looks for passages in the documents gains by a retry."""
        state = self.state
        searching = state["reading"] == "passages" and state["helper"] in (None, "documents")
        return searching and state["route"] == "rag" and self.can_retry

    @property
    def can_draft(self) -> bool:
        """One draft is kept back for the web, while that is still to be tried."""
        return self.state["generations"] < _MOST_GENERATIONS - self.state["web_left"]
