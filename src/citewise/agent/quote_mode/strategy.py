"""Quote mode, step by step."""

import asyncio
from dataclasses import dataclass

from citewise.agent.evidence.citations import cite
from citewise.agent.evidence.table_coverage import needs_many_rows, widened
from citewise.agent.quote_mode.drafting import quoted_draft
from citewise.agent.quote_mode.markdown import write_answer
from citewise.agent.quote_mode.queries import next_queries
from citewise.agent.strategy import Decision, Draft, Graded, Rewrite, Supported, Unsupported
from citewise.agent.turn import Turn
from citewise.tables.conditions import take_comparisons
from citewise.tables.marking import Marked


@dataclass(frozen=True)
class QuoteMode:
    turn: Turn

    async def grade(self, graded: Graded) -> Decision:
        turn, score = self.turn, graded.score
        strong = bool(graded.evidence) and score >= turn.context.score_threshold
        if strong and graded.hops:
            return Decision(score, "second hop")
        # Evidence that a model found wanting is not quoted instead.
        quotable = strong and not turn.state["missing"]
        if any(quotable or passage.kind == "tool" for passage in graded.unseen):
            return Decision(score, "answer")
        return Decision(score, "weak evidence" if turn.budget.can_search_again else "give up")

    async def rewrite(self, may_retry: bool) -> Rewrite:
        queries = await asyncio.to_thread(next_queries, self.turn) if may_retry else []
        return Rewrite(queries, is_retry=may_retry)

    async def plan(self) -> None:
        """Choosing tools takes a chat model."""

    async def generate(self) -> Draft:
        draft = await asyncio.to_thread(quoted_draft, self.turn)
        self.turn.report(f"{len(draft.quotes)} quotation{'' if len(draft.quotes) == 1 else 's'}")
        return draft

    async def verify(self, draft: Draft) -> Supported | Unsupported:
        turn = self.turn
        if draft.text:  # Model mode found nothing in it to keep.
            draft = await asyncio.to_thread(quoted_draft, turn)
            if not draft.quotes:
                return Unsupported(search_again=False)  # It would only ask the same model again.
            turn.warn("The model's answer did not pass the checks, so this one is quoted.")
        if _is_part_of_a_sum(turn, draft):
            return Unsupported(search_again=False)
        quotes = widened(turn.question, draft.quotes)
        citations = cite(quotes, turn.evidence)
        kept, quoted = len(citations), len(quotes)
        turn.report(f"{kept} of {quoted} found in the sources", supported=kept, checked=quoted)
        if kept < quoted:
            turn.warn(f"{quoted - kept} of {quoted} quotations were not in their source.")
        if not citations:
            return Unsupported(search_again=turn.budget.can_search_again)
        read = [quote.passage for quote in quotes]
        answer = write_answer(citations, {passage.title for passage in read})
        return Supported(answer, citations, read, draft.note)

    async def respond(self) -> None:
        """Chatting takes a chat model."""


def _is_part_of_a_sum(turn: Turn, draft: Draft) -> bool:
    """A few rows of a sheet would pass for the sum or ranking that could not be worked out."""
    compares = bool(take_comparisons(Marked(turn.question)))
    return bool(turn.state["table_doubt"]) and any(
        (quote.passage.share or quote.passage.rows)
        and (
            compares or needs_many_rows(turn.question, quote.passage, quote.highlight or quote.text)
        )
        for quote in draft.quotes[:1]
    )
