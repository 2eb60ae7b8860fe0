"""With no chat model, the answer is the best candidate's own words."""

from citewise.agent.first_prompt import tool_results
from citewise.agent.pipeline.decisions import has_an_answer_to_quote, is_strong
from citewise.agent.turn import Turn
from citewise.answering.citations import DraftAnswer, Quote, without_markers
from citewise.answering.conflicts import with_conflicting_sources
from citewise.answering.quoting import choose_quotes
from citewise.core.messages import notice
from citewise.language.question import shortened
from citewise.search.documents import DocumentNames
from citewise.search.evidence import Evidence, grade_of, words_of
from citewise.search.tuning import TUNING

_TOOL_QUOTES = 3
_STEP_NAMES = {"table": "query", "documents": "survey"}


def quoted_draft(turn: Turn) -> DraftAnswer:
    """Empty if the evidence is weak, as when a model failed to judge it."""
    if not has_an_answer_to_quote(turn):
        return DraftAnswer()
    if turn.drafting.is_unsupported:
        turn.warn(notice("answer_unsupported"))
    if results := tool_results(turn)[-_TOOL_QUOTES:]:
        draft = DraftAnswer(quotes=[Quote(passage=each, text=each.text) for each in results])
    else:
        best = turn.search.candidates[0]
        draft = best.draft or _from_the_best_section(turn)
        if step := _STEP_NAMES.get(best.kind):
            turn.report(best.detail or "whole documents", step=step)
    count = len(draft.quotes or draft.citations)
    turn.report(f"{count} quotation{'' if count == 1 else 's'}")
    return draft


def _from_the_best_section(turn: Turn) -> DraftAnswer:
    question, evidence, logits = turn.question.text, turn.search.evidence, turn.scope.logits
    if turn.context.brief:
        quotes = choose_quotes(question, evidence[:1], logits, TUNING.cell_quote)
        return DraftAnswer(quotes=quotes[:1])
    if evidence[0].part:
        return _one_for_each_part(turn)
    names = DocumentNames(item.passage for item in evidence)
    if names.are_asked_for(turn.question) and not evidence[0].lead:
        return _fitting_documents(turn)
    if turn.history and turn.question.refers_back:  # Its look-alikes were not asked about.
        evidence = [e for e in evidence if e.passage.document == evidence[0].passage.document]
    asked = words_of(evidence[0].wording or question, evidence)
    quotes = choose_quotes(question, evidence, logits)
    return DraftAnswer(quotes=with_conflicting_sources(turn.scope, asked, quotes, evidence))


def _fitting_documents(turn: Turn) -> DraftAnswer:
    """The likeliest documents by name, each with its own words that fit."""
    evidence, best = turn.search.evidence, dict[str, Evidence]()
    least = grade_of(evidence[0]) - TUNING.document_margin
    for item in (each for each in evidence if grade_of(each) >= least):
        best.setdefault(item.passage.document, item.model_copy(update={"lead": None}))
    quotes = [
        choose_quotes(turn.question.text, [item], turn.scope.logits, TUNING.later_quote)[0]
        for item in list(best.values())[: TUNING.most_quotes]
    ]
    titles = {(each.passage.title, each.passage.source) for each in evidence}
    for quote in quotes:
        title, source = quote.passage.title, quote.passage.source
        is_shared = any(other == title and name != source for other, name in titles)
        quote.introduction = f"{title} ({source})" if title and is_shared else title or source
        quote.is_clear = False
    return DraftAnswer(quotes=quotes, note=turn.say("fitting"))


def _one_for_each_part(turn: Turn) -> DraftAnswer:
    evidence, quotes, left = turn.search.evidence, list[Quote](), []
    for part in map(shortened, turn.question.parts):
        if not (own := [e for e in evidence if e.part == part and is_strong(turn, e.chance)]):
            left.append(f"“{part}”")
            continue
        found = choose_quotes(part, own[:1], turn.scope.logits)
        found = with_conflicting_sources(turn.scope, words_of(part, evidence), found, own)
        fresh = [new for new in found if not any(new.text in old.text for old in quotes)]
        for quote in fresh[:1]:
            quote.introduction = part
        quotes += fresh
    note = turn.say("left_out", turn.say("separator").join(left)) if left else ""
    return DraftAnswer(quotes=quotes, note=without_markers(note))
