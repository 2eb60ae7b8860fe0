"""Which document a question is about, by the names that its documents go by."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from citewise.core.passage import StoredPassage
from citewise.language.cues import cue
from citewise.language.language import HAN, HAN_CHARACTER
from citewise.language.names import mentions, names_in
from citewise.language.question import Question
from citewise.language.terms import content_words, terms, unmatched_words

_MOST_WITH_A_NAME = 2
_WORD_START = re.compile(rf"\b\w|[{HAN}]")


def names_of(passage: StoredPassage) -> list[str]:
    stem = PurePosixPath(passage.source).stem.replace("-", " ").replace("_", " ")
    aliases = (each.partition(" > ")[0] for each in passage.aliases)  # Without any heading.
    return [name for name in (passage.title, stem, *aliases) if content_words(name)]


class DocumentNames:
    """Among the documents that a search found. A word that most of their names have says little."""

    def __init__(self, pool: Iterable[StoredPassage]) -> None:
        self.names: dict[str, list[str]] = {}
        for passage in (each for each in pool if each.kind == "document"):
            known = self.names.get(passage.document, [])
            self.names[passage.document] = [*dict.fromkeys([*known, *names_of(passage)])]
        self._counts = Counter(t for own in self.names.values() for t in {*terms(" ".join(own))})

    def share_said(self, document: str, question: str) -> float:
        """Of the telling words of whichever name the question has most of."""
        names = self.names.get(document, ())
        return max((self._share(name, question) for name in names), default=0.0)

    def words_spent(self, document: str, question: str) -> list[str]:
        """The question's words that name it, and so need not be in the passage that answers."""
        rest = unmatched_words(question, " ".join(self.names.get(document, ())))
        return [word for word in content_words(question) if word not in rest]

    def are_asked_for(self, question: Question) -> bool:
        """As in "which form is for us?", or "which lease?" where several are called leases."""
        noun = question.which_noun
        if noun is None or question.survey or question.is_chained or len(self.names) < 2:
            return False
        is_a_kind = cue("document").search(noun) or cue("kind of document").match(noun)
        words = content_words(noun.partition(" ")[0])[:1] if noun else content_words(question.text)
        return bool(is_a_kind) or any(self._counts[t] > 1 for t in terms(" ".join(words)))

    def other_variant(self, document: str, question: str) -> str:
        """The "lemon" of "lemon tart", where this is "Apple tart" and there are other tarts."""
        others = [n for key, own in self.names.items() if key != document for n in own]
        for name in self.names.get(document, ()):
            ending = next((each for each in _endings(name) if mentions(question, each)), name)
            if _last_word(name, ending) and any(ending in _endings(other) for other in others):
                return _last_word(question, ending)
        return ""

    def _share(self, name: str, question: str) -> float:
        unsaid = unmatched_words(name, question)
        weights = {word: self._weight(word) for word in content_words(name)}
        return 1 - sum(weights[word] for word in unsaid) / (sum(weights.values()) or 1)

    def _weight(self, word: str) -> float:
        count = min((self._counts[term] for term in terms(word)), default=1)
        return math.log((len(self.names) + 1) / max(count, 1))


def _last_word(text: str, before: str) -> str:
    """The word directly before those, unless it is a stop word."""
    front = text[: text.casefold().find(before.casefold())].rstrip()
    return next((word for word in content_words(front)[-1:] if front.endswith(word)), "")


def _endings(name: str) -> list[str]:
    """The name itself, and then with ever more taken off its front."""
    starts = [match.start() for match in _WORD_START.finditer(name)]
    return [name[start:] for start in starts if len(name) - start > 1]


def named_in_openings(question: str, pool: Sequence[StoredPassage]) -> dict[str, list[str]]:
    """For a document that names its subject only at the top, as a lease does: those names.

    Where several have one title, any word that tells their openings apart is such a name.
    """
    titles = Counter(title for title, _ in {(p.title, p.document) for p in pool if p.title})
    names, found = names_in(question), dict[str, list[str]]()
    words = content_words(question) if max(titles.values(), default=0) > 1 else []
    for name in [*names, *(word for word in words if not mentions(" ".join(names), word))]:
        holders = {p.document for p in pool if mentions(p.searchable_text, name)}
        openings = {
            p.document
            for p in pool
            if not (p.position or p.is_table) and mentions(p.text, name)
            if name in names or (titles[p.title] > 1 and len(holders) == 1)
        }
        is_untitled = all(unmatched_words(name, " ".join(names_of(p))) for p in pool)
        for document in openings if len(holders) <= _MOST_WITH_A_NAME and is_untitled else ():
            found.setdefault(document, []).append(name)
    return found


def with_opening_names(question: str, pool: Sequence[StoredPassage]) -> list[StoredPassage]:
    names = named_in_openings(question, pool)
    return [
        p.model_copy(update={"aliases": [*p.aliases, *names.get(p.document, ())]}) for p in pool
    ]


def switched_to(words: str, current: StoredPassage, pool: Sequence[StoredPassage]) -> str:
    """The other document that a follow-up's words name, as in "and for a trademark?"."""
    names = DocumentNames([current, *pool])
    new = set(content_words(words)) - set(names.words_spent(current.document, words))
    covered = {key: new.intersection(names.words_spent(key, words)) for key in names.names}
    named = [key for key, own in covered.items() if own and 2 * len(own) >= len(new)]
    both = f"{words} {' '.join(names.names[current.document])}"  # "The Hunan one" of what?
    return max(named, key=lambda key: (len(covered[key]), names.share_said(key, both)), default="")


def without_words(text: str, words: Iterable[str]) -> str:
    for word in sorted(words, key=len, reverse=True):
        text = _whole_word(word).sub("", text)
    return " ".join(text.split())


def _whole_word(word: str) -> re.Pattern[str]:
    """With a possessive after it. Chinese has no spaces to go by."""
    edges = ("", "") if HAN_CHARACTER.match(word) else (rf"(?<![^\W{HAN}])", rf"(?![^\W{HAN}])")
    return re.compile(rf"{edges[0]}{re.escape(word)}{edges[1]}(?:['’]s|:)?")
