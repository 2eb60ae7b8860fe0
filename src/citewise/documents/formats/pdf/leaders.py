"""Lines in which dots lead from a name to its value, as in a price list or a table of contents."""

import re
from collections.abc import Iterator

from citewise.documents.grids.words import Line, Word, line_text, lines_of, runs_of

_LEADER = re.compile(r"\s?(?:[.·…]\s?){5,}")


def leader_lines(words: list[Word]) -> Iterator[tuple[str, Line]]:
    """The parser runs them together, or parts the values from their names."""
    if not _LEADER.search(" ".join(word.text for word in words)):
        return
    for line in lines_of(words):
        runs = runs_of(line) if _LEADER.search(line_text(line)) else []
        for run, following in zip(runs, [*runs[1:], []], strict=False):
            name, *values = _LEADER.split(line_text(run))
            own = run + following if values == [""] else run
            value = line_text(following) if values == [""] and following else "".join(values)
            # With several values it is a row of a table, and with none a blank in a form.
            if name and value and len(values) == 1 and own[-1] is line[-1]:
                yield f"{name} … {value}", own
