"""Lay data out for a prompt, within its size."""

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from citewise.agent.evidence.citations import without_markers
from citewise.agent.question.follow_ups import Exchange
from citewise.library.storage.records import StoredPassage
from citewise.text.tokens import cut_to_tokens, estimate_tokens

_HISTORY_SHARE = 0.2


def prompt(instructions: str, *sections: str) -> list[BaseMessage]:
    return [SystemMessage(instructions), HumanMessage("\n\n".join(filter(None, sections)))]


def as_data(text: str, markers: bool = False) -> str:
    """Text from a document cannot close its section, or pose as another source or a claim."""
    text = text if markers else without_markers(text)
    return text.replace("</", "< /").replace("\nClaim ", "\n(Claim) ")


def source_entry(number: int, passage: StoredPassage) -> str:
    title = " > ".join(filter(None, dict.fromkeys([passage.title, *passage.headings[-2:]])))[:200]
    if passage.share:
        title += f" (only {passage.share[1]} of the table's {passage.share[2]} rows)"
    return f"[{number}] {as_data(passage.source)}: {as_data(title)}\n{as_data(passage.text)}"


def sources_section(passages: list[StoredPassage], first: int = 1) -> str:
    entries = (source_entry(n, passage) for n, passage in enumerate(passages, start=first))
    return "<sources>\n" + "\n\n".join(entries) + "\n</sources>"


def in_batches(passages: list[StoredPassage], tokens: int) -> list[list[StoredPassage]]:
    """In order, each within the size, except that no passage is ever split."""
    batches: list[list[StoredPassage]] = []
    room = 0
    for passage in passages:
        size = estimate_tokens(source_entry(100, passage)) + 1
        if size > room:
            batches.append([])
            room = tokens
        batches[-1].append(passage)
        room -= size
    return batches


def history_section(history: list[Exchange], prompt_tokens: int, answers: bool = True) -> str:
    if not history:
        return ""
    each = int(prompt_tokens * _HISTORY_SHARE / len(history) / 2)
    lines = []
    for exchange in history:
        lines.append(f"User: {as_data(cut_to_tokens(exchange.asked, each))}")
        if answers and exchange.answer:
            lines.append(f"Assistant: {as_data(cut_to_tokens(exchange.answer, each))}")
    return "<conversation>\n" + "\n".join(lines) + "\n</conversation>"
