"""Evidence for questions about whole documents."""

import time
from typing import TypeVar

from citewise.agent.evidence.citations import without_markers
from citewise.agent.evidence.evidence import Evidence, grade_of
from citewise.agent.question.whole_documents import condition_of, is_met_by_the_words
from citewise.answer import Citation
from citewise.library.ranking.grading import CLEAR_WINNER
from citewise.library.ranking.question_words import QuestionWords
from citewise.library.scope import Scope
from citewise.library.storage.records import Entry

Item = TypeVar("Item")

_HITS_PER_DOCUMENT = 2
_WIDE_SEARCH = 200


def catalogue(documents: list[Entry]) -> tuple[str, list[Citation]]:
    citations = [
        Citation(
            n=n,
            kind="tool",
            source="catalogue",
            quote=f"{document.source}: {document.title}".removesuffix(": "),
            revision=document.revision,
        )
        for n, document in enumerate(documents, start=1)
    ]
    return "\n".join(f"- {without_markers(c.quote)} [{c.n}]" for c in citations), citations


def best_of_each(
    scope: Scope, question: str, documents: list[Entry], seconds: float, limit: int
) -> list[Evidence]:
    """Each document's best passage, likeliest document first, until the limit or the time is up."""
    topic = condition_of(question)
    wide = [hit.passage for hit in scope.hits(topic, _WIDE_SEARCH)]
    asked, likely = (
        QuestionWords(topic, wide),
        list(dict.fromkeys(passage.document for passage in wide)),
    )
    order = dict.fromkeys([*likely, *(document.id for document in documents)])
    deadline = time.monotonic() + seconds
    best: list[Evidence] = []
    for document in list(order)[:limit]:
        if best and time.monotonic() > deadline:
            break
        hits = [
            Evidence(passage=h.passage) for h in scope.hits(topic, _HITS_PER_DOCUMENT, document)
        ]
        for hit, grade in zip(hits, scope.grader.grade_hits(asked, hits, len(hits)), strict=True):
            is_met = is_met_by_the_words(question, hit.passage.labelled_text)
            hit.grade = max(grade, CLEAR_WINNER) if is_met else grade
        best += sorted(hits, key=grade_of)[-1:]
    return sorted(best, key=grade_of, reverse=True)


def spread(items: list[Item], count: int) -> list[Item]:
    """Evenly from start to end."""
    return items if count >= len(items) else [items[i * len(items) // count] for i in range(count)]
