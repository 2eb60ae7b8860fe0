"""Which rows of a table to quote."""

from citewise.agent.evidence.citations import Quote
from citewise.library.storage.records import StoredPassage
from citewise.text.tables import top_of_table
from citewise.text.terms import unmatched_words


def quoted_rows(question: str, passage: StoredPassage, best: str) -> Quote:
    """The rows that the question names. If it names none, it asks about them all."""
    top = top_of_table(passage.text)
    rows = passage.text[len(top) :].split("\n")
    own = " ".join(unmatched_words(question, f"{passage.named_label} {top}"))
    lacking = [set(unmatched_words(own, row)) for row in rows]
    at = next((index for index, row in enumerate(rows) if best in row), 0)
    at = next((index for index, each in enumerate(lacking) if each < lacking[at]), at)
    if all(each == lacking[at] for each in lacking):
        return Quote(passage=passage, text="\n".join(rows), highlight=rows[at])
    # Another row is another fact, so it is quoted only if it is named as fully or by other words.
    fewest = len(lacking[at])
    named = [i for i, each in enumerate(lacking) if i == at or len(each) <= fewest]
    text = "\n".join(rows[named[0] : named[-1] + 1])
    return Quote(passage=passage, text=text, highlight=rows[at])
