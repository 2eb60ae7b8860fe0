"""What a tool call comes to."""

from dataclasses import dataclass, field

from citewise.agent.tools.approval import CallStatus
from citewise.core.answer import Citation, Passage
from citewise.core.messages import Notice, notice
from citewise.core.passage import StoredPassage


@dataclass(frozen=True)
class ToolResult:
    reply: str = ""  # What the model is told, before the passages.
    passages: list[StoredPassage] = field(default_factory=list)  # They become numbered sources.
    query: str = ""  # Of a search.
    scored: list[Passage] = field(default_factory=list)  # Its passages, with their chances.
    table_citations: dict[str, list[Citation]] = field(default_factory=dict)  # By passage.
    cells: dict[str, list[StoredPassage]] = field(default_factory=dict)  # Of a grid, by label.
    problem: Notice | None = None  # For the user; never evidence.
    failed: bool = False
    outage: bool = False
    is_overdue: bool = False  # It may have had its effect, or may yet.
    has_read: bool = False  # The reply has words from documents, even if only their headings.

    @property
    def status(self) -> CallStatus:
        if self.is_overdue:
            return CallStatus.OVERDUE
        if self.outage:
            return CallStatus.DOWN
        return CallStatus.FAILED if self.failed else CallStatus.RAN


def refused(code: str, tool: str) -> ToolResult:
    problem = notice(code, tool)
    return ToolResult(f"ERROR. {problem.text()}", problem=problem)


def failed(problem: Notice, outage: bool = False, is_overdue: bool = False) -> ToolResult:
    reply = f"ERROR. {problem.text()} This is not a result."
    return ToolResult(reply, problem=problem, failed=True, outage=outage, is_overdue=is_overdue)
