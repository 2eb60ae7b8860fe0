"""The sides of a comparison, so that each can be quoted."""

from dataclasses import dataclass

from citewise.language.cues import cue
from citewise.language.sentences import clauses
from citewise.language.terms import content_words, unmatched_words

_MOST_SIDES = 4


@dataclass(frozen=True)
class Side:
    name: str  # The words that no other side has.

    def is_in(self, text: str) -> bool:
        return not unmatched_words(self.name, text)

    def heads(self, headings: list[str]) -> bool:
        return self.is_in("".join(headings[-1:]))


def sides_of(question: str) -> list[Side]:
    if not cue("comparison").search(question):
        return []
    split = [list(filter(None, map(_words, cue("and").split(each)))) for each in clauses(question)]
    at = max(range(len(split)), key=lambda index: len(split[index]), default=0)
    parts = split.pop(at) if split else []
    # As in "red, green and blue": short clauses before the last two are sides too.
    while at and len(split[at - 1]) == 1 and len(split[at - 1][0]) == 1:
        at -= 1
        parts = split.pop(at) + parts
    if not 2 <= len(parts) <= _MOST_SIDES:
        return []
    # In "peer or ident login" and "apt remove or purge", the longer side holds words for both.
    size = min(map(len, parts))
    parts = [parts[0][-size:], *parts[1:-1], parts[-1][:size]]
    common = set(parts[0]).intersection(*parts)
    return [
        Side(" ".join(own))
        for part in parts
        if (own := [word for word in part if word not in common])
    ]


def _words(text: str) -> list[str]:
    return [word for word in content_words(cue("comparison").sub(" ", text)) if word != "between"]
