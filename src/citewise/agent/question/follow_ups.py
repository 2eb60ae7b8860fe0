"""Earlier turns, and what a follow-up means when there is no model to ask."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from citewise.agent.question.small_talk import small_talk_kind
from citewise.checking.layout import strip_markers
from citewise.text.language import HAN_CHARACTER, language_of
from citewise.text.names import mentions, names_in
from citewise.text.terms import content_words, unmatched_words

_PRONOUN = re.compile(
    r"\b(?:(?P<owner>its|their|his)|it|they|them|he|she|him|her"
    r"|(?:this|that|these|those)(?: ones?\b|(?=\s*[?.]|$)))\b"
    r"|[它他她]们?(?<!其他)(?<!其它)|[这那][个些]",
    re.I,
)
_EMPTY_IT = re.compile(
    r"\b(?:is it|it is|it's) (?:\w+ )?(?:to|that|if)\b|\bit takes? (?:to|for)\b", re.I
)
_ELLIPSIS = re.compile(
    r"^(?:and|what about|how about)\s+(?P<en>.{1,40})$|^那?么?(?P<zh>.{1,12})呢\W*$", re.I
)
# What people say before they ask. A reranker reads it as part of what is asked.
_PREAMBLE = re.compile(
    r"(?:(?:oh|oops|no|yes|ok|okay|well|so|then|sorry|thanks|thank you|wow|great|by the way|i see)"
    r"[,.!]\s*|i meant?,?\s+|(?:can|could) you (?:please )?tell me (?:about )?|please,? "
    r"|i(?: want|'d like| would like| am interested|'m interested) to know (?:about )?"
    r"|请问一?下?[，,]?|我想(?:知道|问一下|了解)[，,]?|(?:好的|谢谢|对了)[，,。]\s*)+",
    re.I,
)
_PREPOSITION = re.compile(r"^(?:of|on|for|in|at) ")
_LAST_PHRASE = re.compile(r".* (?:of|on|for|in|at) ((?:[\w-]+ ?){1,3})\W*$")
_MOST_SUBJECT_WORDS = 6


@dataclass(frozen=True)
class Exchange:
    asked: str
    standalone: str
    answer: str
    sources: list[str]


def earlier_exchanges(messages: Sequence[AnyMessage], limit: int) -> list[Exchange]:
    """The last turns before the current question, pleasantries left out."""
    starts = [index for index, message in enumerate(messages) if isinstance(message, HumanMessage)]
    spans = list(pairwise(starts))[-3 * limit :] if limit else []
    exchanges: list[Exchange] = []
    for start, end in spans:
        asked, last = str(messages[start].text), messages[end - 1]
        if asked.strip() and not small_talk_kind(asked):
            kept = last.response_metadata
            replied = isinstance(last, AIMessage) and kept.get("status") != "failed"
            exchanges.append(
                Exchange(
                    asked=asked,
                    standalone=kept.get("question") or standalone(asked, exchanges),
                    answer=strip_markers(str(last.text)) if replied else "",
                    sources=[citation["source"] for citation in kept.get("citations", [])],
                )
            )
    return exchanges[-limit:]


def standalone(question: str, history: list[Exchange]) -> str:
    """The question with its pronoun or gap filled from the turn before; else as it is."""
    if (preamble := _PREAMBLE.match(question)) and content_words(question[preamble.end() :]):
        question = question[preamble.end() :]
    if not history:
        return question
    previous = history[-1].standalone
    if (ellipsis := _ELLIPSIS.match(question.strip())) and not _PRONOUN.search(question):
        return _with_new_subject(previous, (ellipsis["en"] or ellipsis["zh"]).strip(" ?？"))
    pronoun = _PRONOUN.search(_EMPTY_IT.sub(lambda match: " " * len(match[0]), question))
    # A question that names something before its pronoun has its own subject.
    if pronoun is None or _has_subject(question[: pronoun.start()]):
        return question
    subject = _subject(previous, question)
    if not subject:
        return question
    filled = f"{subject}'s" if pronoun["owner"] else subject
    return question[: pronoun.start()] + filled + question[pronoun.end() :]


def with_earlier_subject(question: str, history: list[Exchange]) -> str:
    """A search for a question that may lean on the turn before, though no pronoun shows it."""
    return f"{_subject(history[-1].standalone, question)} {question}".strip() if history else ""


def _has_subject(opening: str) -> bool:
    return bool(names_in(opening)) or len(content_words(opening)) > 3


def _subject(previous: str, question: str) -> str:
    names = [name for name in names_in(previous) if not mentions(question, name)]
    words = names or unmatched_words(previous, question)[:_MOST_SUBJECT_WORDS]
    return ("" if all(map(HAN_CHARACTER.match, words)) else " ").join(words)


def _with_new_subject(previous: str, subject: str) -> str:
    """As in "What about Shanghai?": the new subject takes the old one's place."""
    old = [name for name in names_in(previous) if name in previous]
    if old and names_in(f"about {subject}"):
        return previous.replace(old[0], _PREPOSITION.sub("", subject).removeprefix("the "), 1)
    if last := _LAST_PHRASE.search(previous):
        return f"{previous[: last.start(1)]}{_PREPOSITION.sub('', subject)}?"
    joint = "：" if language_of(previous) == "zh" else ": "
    return f"{subject}{joint}{previous.rpartition(joint)[2]}"
