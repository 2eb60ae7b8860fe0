"""Recognise questions about whole documents, which five passages cannot answer."""

import re
from pathlib import PurePosixPath

from citewise.agent.question.follow_ups import Exchange
from citewise.agent.state import Reading
from citewise.library.storage.records import Entry
from citewise.text.cues import cue
from citewise.text.names import mentions
from citewise.text.terms import content_words, unmatched_words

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
_FILLER = re.compile(r"\b(?:give|write|brief(?:ly)?|short|quick|whole)\b|这本|帮我", re.I)
_MENTIONS = re.compile("mentions?|提到|提及", re.I)
_ABOUT = re.compile(
    rf"{_MENTIONS.pattern}|uses?|discuss(?:es)?|covers?|talks?|使用|用|涉及|讨论|讲", re.I
)


def reading_for(question: str) -> Reading:
    if _CATALOGUE.fullmatch(question):
        return "catalogue"
    if _EACH.match(question):
        return "each"
    return "summary" if cue("summary").search(question) else "passages"


def topic_of(request: str) -> str:
    """What is left of a request once "summarise this paper" is taken out."""
    rest = cue("document").sub(" ", cue("summary").sub(" ", request))
    return " ".join(content_words(_FILLER.sub(" ", rest)))


def question_behind(request: str) -> str:
    """A request such as "Summarise the rules on returns" is an ordinary question on its topic."""
    topic = topic_of(request)
    is_an_order = re.match(r"(?:please |请|帮我)*(?:summari[sz]e|总结|概括|概述)", request, re.I)
    return topic if is_an_order or not topic else request


def condition_of(question: str) -> str:
    """From "Which papers use BM25?", what a single paper is searched for."""
    words = content_words(_EACH.sub("", question))
    return " ".join(word for word in words if not _ABOUT.fullmatch(word)) or question


def is_met_by_the_words(question: str, text: str) -> bool:
    """To mention a thing, a text need only have its name."""
    return bool(_MENTIONS.search(question)) and not unmatched_words(condition_of(question), text)


def document_meant(request: str, documents: list[Entry], history: list[Exchange]) -> Entry | None:
    """The one that it names; or if it names nothing, the last one cited or the only one."""
    if topic := topic_of(request):
        named = [d for d in documents if mentions(request, PurePosixPath(d.source).name)]
        named = named or [d for d in documents if not unmatched_words(topic, _names_of(d))]
        return min(named, key=lambda document: len(_names_of(document)), default=None)
    cited = [each.source for exchange in reversed(history) for each in exchange.citations]
    recent = (d for source in cited for d in documents if d.source == source)
    return next(recent, documents[0] if len(documents) == 1 else None)


def _names_of(document: Entry) -> str:
    return f"{document.title} {PurePosixPath(document.source).with_suffix('')}"
