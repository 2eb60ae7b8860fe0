"""What a turn may still spend."""

from dataclasses import dataclass

from citewise.agent.context import Context
from citewise.agent.state import Records


@dataclass(frozen=True)
class Budget:
    records: Records
    context: Context
    has_model: bool

    @property
    def seconds(self) -> float:
        return self.context.deadline_seconds - self.records.ledger.seconds

    @property
    def llm_calls(self) -> int:
        ledger = self.records.ledger
        usable = self.has_model and ledger.model_up and self.seconds > 0
        return max(0, self.context.max_llm_calls - ledger.llm_calls) if usable else 0

    @property
    def has_spare_call(self) -> bool:
        """Whether there is one besides the last, which is kept for the answer or its judge."""
        return self.llm_calls >= 2

    @property
    def tool_calls(self) -> int:
        left = self.context.max_tool_calls - self.records.tools.tool_calls
        return left if self.seconds > 0 else 0

    @property
    def can_retry(self) -> bool:
        search = self.records.search
        within = search.retry_count < self.context.max_retries and self.seconds > 0
        return within and not search.exhausted
