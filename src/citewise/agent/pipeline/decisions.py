"""What a turn does once its candidates are graded. The pipeline decides to refuse only here."""

from typing import Literal

from citewise.agent.first_prompt import tool_results
from citewise.agent.tools.calls_by_code import try_the_web_or_abstain
from citewise.agent.turn import Turn

NextStep = Literal["plan", "generate", "rewrite", "act", "abstain"]

_MOST_REFUSALS = 2  # After the first, the model gets one more search.


def is_strong(turn: Turn, chance: float) -> bool:
    """The one place where the threshold is applied."""
    return chance >= turn.context.score_threshold


def can_consult(turn: Turn) -> bool:
    """Whether a chat model will judge the evidence. Otherwise the local score decides."""
    is_trusted = turn.library.settings.model_chooses and not turn.drafting.is_unsupported
    return is_trusted and turn.budget.llm_calls > 0


def has_an_answer_to_quote(turn: Turn) -> bool:
    """A tool's result, or a strong candidate; but nothing that the model has found wanting."""
    best = turn.search.candidates[:1]
    is_found = any(is_strong(turn, each.chance) and not each.refusal_text for each in best)
    return (is_found or bool(tool_results(turn))) and not turn.drafting.refusals


def next_step(turn: Turn) -> NextStep:
    search, score = turn.search, turn.search.retrieval_score
    # Half an answer is no strong answer, but it is worth a hop. A model would search better.
    may_lead_on = search.queries and (search.evidence[0].grade or 0) > 0 and not can_consult(turn)
    is_weak = not (is_strong(turn, score) or may_lead_on)
    verdict = "weak" if is_weak else "partial" if search.queries else "enough"
    words = {"weak": "too weak", "partial": "for part of the question", "enough": "enough"}
    turn.report(f"{score:.2f}, {words[verdict]}", score=score, verdict=verdict)
    if turn.request.strategy == "agent":
        return "plan"
    if verdict == "partial":
        return "rewrite"
    search.queries = []
    if can_consult(turn):
        return _with_a_model(turn, is_weak=verdict == "weak")
    if has_an_answer_to_quote(turn):
        return "generate"
    is_over = verdict == "enough" or turn.drafting.refusals or turn.drafting.is_unsupported
    return "rewrite" if turn.budget.can_retry and not is_over else try_the_web_or_abstain(turn)


def _with_a_model(turn: Turn, is_weak: bool) -> NextStep:
    """The model reads even the weakest evidence, once it has had the chance to search better."""
    search, drafting, budget = turn.search, turn.drafting, turn.budget
    may_reword = budget.has_spare_call and not turn.context.brief
    if may_reword and not search.is_reworded and (turn.history or (is_weak and budget.can_retry)):
        return "rewrite"
    best = [item.passage for item in search.evidence if item.pinned or item.context_window]
    has_more_to_read = any(not drafting.number_of(each) for each in best)
    has_any_source = best or search.candidates or search.approved_sources or drafting.sources
    if has_any_source and not drafting.refusals:
        return "generate"
    if drafting.refusals < _MOST_REFUSALS and has_more_to_read and search.is_reworded:
        return "generate"
    may_retry = may_reword and budget.can_retry and drafting.refusals < _MOST_REFUSALS
    return "rewrite" if may_retry else try_the_web_or_abstain(turn)
