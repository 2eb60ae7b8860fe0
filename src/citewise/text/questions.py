"""What counts as a question, and which part of a message asks it."""

import re

from citewise.errors import QuestionError
from citewise.text.cues import cue
from citewise.text.language import language_of
from citewise.text.sentences import display_width, sentences
from citewise.text.terms import content_words

MAX_QUESTION_CHARACTERS = 2000

# The longer a question grows beyond this, the higher a reranker scores any text at all.
_WIDEST_QUESTION = 320
_CLAUSE_END = re.compile(r"[,;.!?]\s+|[，；。！？\n]")


def checked_question(question: str) -> str:
    text = question.strip()
    if not any(map(str.isalnum, text)):
        raise QuestionError("The question is empty. Ask something about your documents, in words.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        length, limit = f"{len(text):,}", f"{MAX_QUESTION_CHARACTERS:,}"
        raise QuestionError(
            f"问题有 {length} 个字符，上限是 {limit}。请缩短问题；长文本请作为文档导入。"
            if language_of(text) == "zh"
            else f"The question has {length} characters, and the limit is {limit}. "
            "Shorten it, and ingest long text as a document."
        )
    return well_formed(text)


def well_formed(text: str) -> str:
    """Without the lone surrogates that a wrongly encoded terminal or JSON escape leaves."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


def shortened(message: str) -> str:
    """The sentences that ask, and as many of those nearest to them as a reranker can take."""
    if display_width(message) <= _WIDEST_QUESTION:
        return message
    parts = sentences(message)
    asking = [i for i, part in enumerate(parts) if part.endswith(("?", "？"))] or [len(parts) - 1]
    kept: list[int] = []
    for index in sorted(range(len(parts)), key=lambda i: (i not in asking, abs(asking[-1] - i))):
        if kept and sum(display_width(parts[i]) for i in (*kept, index)) > _WIDEST_QUESTION:
            break
        kept.append(index)
    return " ".join(parts[index] for index in sorted(kept))[-_WIDEST_QUESTION:]


def clauses(message: str) -> list[str]:
    return [part.strip() for part in _CLAUSE_END.split(message) if any(map(str.isalnum, part))]


def asking_part(message: str) -> str:
    """The last clause of the last sentence that asks, which is where a preamble ends."""
    asking = [each for each in sentences(message) if each.endswith(("?", "？"))]
    parts = clauses(asking[-1] if asking else message) or [message]
    return parts[-1] if len(content_words(parts[-1])) > 1 else " ".join(parts[-2:])


def without_circumstances(message: str) -> str:
    """Without what the asker says about themselves, such as "I joined in 2021"."""
    parts = [part for clause in clauses(message) for part in cue("condition").split(clause)]
    last = cue("condition").split("".join(clauses(message)[-1:]))
    main = next((part for part in last if part.strip()), message)
    return " ".join(part for part in parts if part == main or not cue("asker").search(part))
