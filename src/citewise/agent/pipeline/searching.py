"""Add a search's hits to the evidence, and rank the candidates."""

from citewise.agent.pipeline.decisions import is_strong
from citewise.agent.pipeline.follow_ups import (
    repeats_the_last_answer,
    within_a_document,
    words_in_context,
)
from citewise.agent.state import Candidate
from citewise.agent.turn import Turn
from citewise.answering.quoting import choose_quotes
from citewise.answering.rows import is_part_of_a_sum
from citewise.core.rules import feature, is_on
from citewise.language.terms import content_words
from citewise.library.langchain import traced_hits
from citewise.search.evidence import (
    Query,
    accumulate,
    best_passages,
    direct_evidence,
    features_of,
    one_for_each_section,
    untried,
    words_of,
)
from citewise.search.grading import scored
from citewise.search.hybrid import Hit
from citewise.search.second_hop import hops_among, open_queries
from citewise.search.tuning import TUNING


def search(turn: Turn) -> None:
    state, known = turn.search, turn.search.evidence
    queries, state.queries = state.queries, []
    queries = queries if state.searched else within_a_document(turn, queries)
    found = [_hits(turn, query) for query in queries]
    if not state.searched and queries[0].text == (typed := turn.question.text):
        mended = turn.scope.respelled(typed, [hit for hits in found for hit in hits])
        turn.request.question = mended
        for index, query in enumerate(queries if mended != typed else []):
            query.text = query.text.replace(typed, mended)
            found[index] = _hits(turn, query)
    question = turn.question.text
    asked = words_of(question, known)
    for query, hits in zip(queries, found, strict=True):
        items = (
            hops_among(asked, query.after, hits)
            if query.after
            else direct_evidence(question, query, hits)
        )
        for item in (each for each in items if repeats_the_last_answer(turn, each.passage)):
            item.score_bias += TUNING.repeated_answer * is_on("repeated_answer")
        most = None if query.text == question else TUNING.hits_per_extra_query
        state.evidence = accumulate(state.evidence, items[:most])
    for item in state.evidence if turn.context.brief else ():
        item.passed_over = item.rank >= TUNING.graded_for_a_cell
    waiting = [item for item in state.evidence if item.awaits_grade]
    new = len(waiting) - sum(item.awaits_grade for item in known)
    # A passage that several wordings found is graded for each, and counted once.
    count = min(new, len({item.passage.id for item in waiting}))
    detail = f"{count or 'no'} {'new ' if known else ''}passage{'' if count == 1 else 's'}"
    turn.report(detail, new=count, searched=[query.text for query in queries])
    state.library_is_empty = not state.evidence and not turn.scope.documents()
    # One retry that finds nothing new leaves another kind of query to try.
    state.exhausted = not new and (state.retry_count > 1 or not state.evidence or not queries)
    state.searched += [query.text for query in queries]
    state.current_query = state.searched[-1]


def _hits(turn: Turn, query: Query) -> list[Hit]:
    limit = max(TUNING.candidates, turn.context.top_k)
    among = [query.document] if query.document else None
    return traced_hits(turn.scope, query.in_full or query.text, limit, among)


def rank_candidates(turn: Turn) -> bool:
    """Returns whether any evidence was new. It leaves queries for what the best leaves open."""
    state, top_k = turn.search, turn.context.top_k
    has_news = any(item.awaits_grade for item in state.evidence)
    if has_news:
        asked = words_in_context(turn)
        state.evidence = turn.scope.sections(asked, state.evidence, top_k)
        others = [each for each in state.candidates if each.kind != "section"]
        state.candidates = [_best_section(turn, others), *others]
        if not others and not state.retry_count and turn.budget.can_retry:
            hops = untried(open_queries(asked, state.evidence), state.searched)
            state.queries = hops if hops and is_on("second_hop") else []
    for candidate in state.candidates:
        candidate.chance = turn.scope.scoring.chance(candidate.features)
    state.candidates.sort(key=lambda each: -each.chance)
    if state.candidates:
        _publish_scores(turn)
    if turn.scope.warning:
        turn.warn(turn.scope.warning)
    return has_news


def _best_section(turn: Turn, others: list[Candidate]) -> Candidate:
    question, evidence = turn.question.text, turn.search.evidence
    best = evidence[0]
    is_rows = best.passage.kind == "document" and (best.passage.share or best.passage.rows)
    rows = choose_quotes(question, evidence, turn.scope.logits)[:1] if is_rows else []
    is_partial = any(is_part_of_a_sum(question, q, bool(turn.search.table_doubt)) for q in rows)
    has_a_rival = any(
        other.features.request
        or any(
            (p.document, p.heading) == (best.passage.document, best.passage.heading)
            for p in other.passages
        )
        for other in others
        if is_strong(turn, turn.scope.scoring.chance(other.features))
    )
    features = features_of(words_in_context(turn), best, evidence, turn.scope.grader)._replace(
        part_of_a_sum=feature("part_of_a_sum", is_partial),
        has_a_rival=feature("has_a_rival", has_a_rival),
    )
    return Candidate(kind="section", features=features, question=best.wording)


def _publish_scores(turn: Turn) -> None:
    state, best = turn.search, turn.search.candidates[0]
    found = [(passage, best.chance) for passage in best.passages] or [
        (passage, min(chance, best.chance))
        for passage, chance in best_passages(state.evidence, turn.context.top_k)
    ]
    places = [(p, c.chance) for c in state.candidates if c.kind == "place" for p in c.passages[:1]]
    is_off = turn.scope.scoring.is_off_the_subject
    near = [each for each in state.evidence if turn.context.brief or not is_off(each)]
    sections = sorted([*one_for_each_section(near), *places], key=lambda pair: -pair[1])
    state.passages = [scored(*each) for each in found[: turn.context.top_k]]
    state.sections = [scored(*each) for each in sections]
    state.retrieval_score, turn.request.standalone = best.chance, best.question


def queries_by_rule(turn: Turn) -> list[Query]:
    """The question's keywords alone."""
    keywords = Query(text=" ".join(content_words(turn.question.text)))
    return untried([keywords], turn.search.searched) if is_on("keywords_alone") else []
