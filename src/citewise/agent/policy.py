"""What a turn may still spend, and what it does next. Nothing here has any effect."""

from dataclasses import dataclass
from typing import Literal

from citewise.agent.context import Context
from citewise.agent.state import Guess, Records, RewriteReason
from citewise.tables.loading import has_header

_MOST_GENERATIONS = 3

# Below this score, evidence is not read against a model's own word: its grade, or its "chat".
LOWEST_SCORE = 0.1

Action = Literal["answer", "give up"] | RewriteReason


@dataclass(frozen=True)
class Budget:
    records: Records
    context: Context
    has_model: bool
    model_chooses: bool = True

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
        """Whether there is one besides the call that is kept back for the answer."""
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

    @property
    def can_search_again(self) -> bool:
        """Only a turn that looks for passages in the documents gains by a retry."""
        request = self.records.request
        searching = request.coverage == "passages" and request.helper in (None, "documents")
        return searching and request.route == "rag" and self.can_retry

    @property
    def can_route(self) -> bool:
        """The model has yet to say what the question needs, and may still be asked."""
        return (
            self.records.request.helper is None and self.has_spare_call and not self.context.brief
        )

    @property
    def can_rewrite(self) -> bool:
        return self.can_route or self.can_search_again

    @property
    def can_draft(self) -> bool:
        """One draft is kept back for the web, while that is still to be tried."""
        most = _MOST_GENERATIONS - 1 if self.records.tools.web_left else _MOST_GENERATIONS
        return self.records.drafting.generations < most

    @property
    def can_consult(self) -> bool:
        """Whether a model will judge the evidence. Otherwise the local score decides."""
        return self.llm_calls > 0 and self.model_chooses

    @property
    def is_strong(self) -> bool:
        search = self.records.search
        return bool(search.evidence) and search.retrieval_score >= self.context.score_threshold


def guess_wins(guess: Guess, budget: Budget) -> bool:
    chance, best = guess.passages[0].score, budget.records.search.passages[0]
    threshold = budget.context.score_threshold
    if guess.coverage == "each":  # One document that fits is better answered from in full.
        fitting = sum(passage.score >= threshold for passage in guess.passages)
        return fitting > 1 or (not budget.is_strong and (fitting > 0 or budget.can_consult))
    # The search's best may be the very table or place, which the guess reads better.
    is_the_same = any(
        (each.document, each.heading) == (best.document, best.heading) for each in guess.passages
    )
    return chance >= threshold and (is_the_same or chance >= best.score)


def after_grading(budget: Budget, has_hops: bool, has_history: bool) -> Action:
    search = budget.records.search
    is_about_a_table = search.table_doubt and has_header(search.evidence[0].passage)
    if budget.can_route and is_about_a_table and budget.tool_calls:
        return "table"
    if budget.can_route and has_history and budget.model_chooses:
        return "follow-up"
    if budget.is_strong and has_hops:
        return "second hop"
    if _is_worth_a_draft(budget):
        return "answer"
    return "weak evidence" if budget.can_rewrite else "give up"


def _is_worth_a_draft(budget: Budget) -> bool:
    records, search = budget.records, budget.records.search
    found = (item.passage for item in search.evidence if budget.can_draft)
    unseen = {passage.kind for passage in found if not records.drafting.has_seen(passage)}
    if not unseen or "tool" in unseen:
        return bool(unseen)
    if not budget.can_consult:  # Evidence that a model found wanting is not quoted instead.
        return budget.is_strong and not records.drafting.missing
    has_said_no = records.request.helper == "chat" or budget.context.grader == "model"
    if has_said_no and search.retrieval_score < min(LOWEST_SCORE, budget.context.score_threshold):
        return False
    # The model reads even the weakest evidence, once it has had the chance to search better.
    return budget.is_strong or not budget.can_route
