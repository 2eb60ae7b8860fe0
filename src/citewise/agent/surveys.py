"""Questions about whole documents, which five passages cannot answer."""

import re
import time
from pathlib import PurePosixPath

from citewise.agent.conversation import Exchange
from citewise.agent.evidence import Evidence, grade_of
from citewise.library.asked import Asked
from citewise.library.grading import grade_hits
from citewise.library.records import Entry
from citewise.library.view import View
from citewise.text.names import mentions
from citewise.text.terms import content_words, unmatched_words

SURVEYS = ("catalogue", "summary", "each")

_DOCUMENT = r"(?:document|doc|file|paper|report|manual|article|pdf)"
_WENDANG = r"(?:文档|文件|论文|报告|手册|文章|资料)"
_CATALOGUE = re.compile(
    rf"(?:(?:what|which|how many) {_DOCUMENT}s (?:do (?:you|i|we) have|are (?:there|indexed"
    rf"|available|in (?:the|my|your) library))|(?:list|show)(?: me)?(?: all)?"
    rf"(?: the| my| your)? {_DOCUMENT}s"
    rf"|(?:你|我|库里|文档库里?)?(?:都|一共)?有(?:哪些|什么|多少[份篇个]?){_WENDANG}|列出(?:所有|全部)?的?{_WENDANG})\W*",
    re.I,
)
_EACH = re.compile(
    rf"^(?:which|what) (?:of (?:the|my|these) )?{_DOCUMENT}s "
    r"(?!(?:do|does|did|should|must|will|can|were|of|are (?:needed|required))\b)"
    rf"|^有?哪(?:些|几[份篇个]){_WENDANG}[中里]?(?!需要|是必)",
    re.I,
)
_SUMMARY = re.compile(
    r"\b(?:summari[sz]e|(?:a |an )?(?:summary|overview) of|tl;?dr)\b|总结|概括|概述|主要内容", re.I
)
_FILLER = re.compile(
    rf"\b(?:{_DOCUMENT}s?|give|write|brief(?:ly)?|short|whole)\b|这?[份篇本]|{_WENDANG}|帮我", re.I
)
_ABOUT = re.compile(
    r"uses?|mentions?|discuss(?:es)?|covers?|talks?|提到|提及|使用|用|涉及|讨论|讲", re.I
)
_HITS_PER_DOCUMENT = 2
_WIDE_SEARCH = 200


def survey_kind(question: str) -> str | None:
    if _CATALOGUE.fullmatch(question):
        return "catalogue"
    if _EACH.match(question):
        return "each"
    return "summary" if _SUMMARY.search(question) else None


def topic_of(request: str) -> str:
    """What is left of a request once "summarise this paper" is taken out."""
    return " ".join(content_words(_FILLER.sub(" ", _SUMMARY.sub(" ", request))))


def is_an_order(request: str) -> bool:
    """As against a question that merely mentions a summary."""
    return (
        re.match(r"(?:please |请|帮我)*(?:summari[sz]e|总结|概括|概述)", request, re.I) is not None
    )


def condition_of(question: str) -> str:
    """From "Which papers use BM25?", what a single paper is searched for."""
    words = content_words(_EACH.sub("", question))
    return " ".join(word for word in words if not _ABOUT.fullmatch(word)) or question


def document_meant(request: str, documents: list[Entry], history: list[Exchange]) -> Entry | None:
    """The one that it names; or if it names nothing, the last one cited or the only one."""
    if topic := topic_of(request):
        named = [d for d in documents if mentions(request, PurePosixPath(d.source).name)]
        named = named or [d for d in documents if not unmatched_words(topic, _names_of(d))]
        return min(named, key=lambda document: len(_names_of(document)), default=None)
    cited = [source for exchange in reversed(history) for source in exchange.sources]
    recent = (d for source in cited for d in documents if d.source == source)
    return next(recent, documents[0] if len(documents) == 1 else None)


def check_each(
    view: View, question: str, documents: list[Entry], seconds: float, limit: int
) -> list[Evidence]:
    """Each document's best passage, likeliest document first, until the limit or the time is up."""
    topic = condition_of(question)
    wide = [hit.passage for hit in view.hits(topic, _WIDE_SEARCH)]
    asked, likely = Asked(topic, wide), list(dict.fromkeys(passage.document for passage in wide))
    order = dict.fromkeys([*likely, *(document.id for document in documents)])
    deadline = time.monotonic() + seconds
    best: list[Evidence] = []
    for document in list(order)[:limit]:
        if best and time.monotonic() > deadline:
            break
        hits = [Evidence(passage=h.passage) for h in view.hits(topic, _HITS_PER_DOCUMENT, document)]
        for hit, grade in zip(hits, grade_hits(asked, hits, view.logits, len(hits)), strict=True):
            hit.grade = grade
        best += sorted(hits, key=grade_of)[-1:]
    return sorted(best, key=grade_of, reverse=True)


def spread(items: list[Evidence], count: int) -> list[Evidence]:
    """Evenly from start to end."""
    return items if count >= len(items) else [items[i * len(items) // count] for i in range(count)]


def _names_of(document: Entry) -> str:
    return f"{document.title} {PurePosixPath(document.source).with_suffix('')}"
