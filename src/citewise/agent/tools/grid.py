"""What `compare_documents` finds: the sources for each cell of a grid."""

import time
from collections import defaultdict

from citewise.agent.tools.results import ToolResult
from citewise.core.passage import Entry, StoredPassage
from citewise.language.sizes import estimate_tokens
from citewise.search.scope import Scope
from citewise.search.sections import as_sources
from citewise.search.tuning import TUNING

_MOST_FOR_A_CELL = 4
_WINDOW_TOKENS = 400
_FEWEST_TOKENS_A_PASSAGE = 40


def compared(
    scope: Scope,
    questions: list[str],
    documents: list[Entry],
    most: int,
    tokens: int,
    seconds: float,
) -> ToolResult:
    """Each document has an equal share of `tokens`, and one that fits it is given whole."""
    deadline, topic = time.monotonic() + seconds, " ".join(questions)
    most = max(1, min(most, tokens // len(questions) // _WINDOW_TOKENS * 2))
    chosen = (scope.likeliest_first(topic, documents) if documents[most:] else documents)[:most]
    share = tokens // max(1, len(chosen))
    count = max(1, min(_MOST_FOR_A_CELL, share // len(questions) // _WINDOW_TOKENS))
    hits: dict[str, dict[str, list[StoredPassage]]] = defaultdict(dict)
    for question in questions:  # In this order, so that each question is embedded once.
        for entry in chosen:
            if time.monotonic() < deadline:
                found = scope.hits(question, TUNING.candidates, [entry.id])
                hits[entry.id][question] = [hit.passage for hit in found]
    sources: list[StoredPassage] = []
    cells: dict[str, list[StoredPassage]] = {}
    for entry in chosen:
        whole = _whole(scope, entry, share)
        sources += whole
        name = f"{entry.source} (given whole)" if whole else entry.source
        for question, passages in hits[entry.id].items():
            own = passages[:count] if whole else scope.context_windows.around(passages, count)
            cells[f"{name} | {question}"] = own
            sources += own
    notes = ["A likeliest section may not answer. Search within the document before you give up."]
    if left_out := [each.source for each in documents if len(hits[each.id]) < len(questions)]:
        notes.append(f"Not compared in full ({len(left_out)}): {', '.join(left_out[:most])}.")
    return ToolResult(" ".join(notes), sources, cells=cells)


def _whole(scope: Scope, entry: Entry, tokens: int) -> list[StoredPassage]:
    could_fit = entry.passages * _FEWEST_TOKENS_A_PASSAGE <= tokens
    passages = scope.passages_of(entry.version) if could_fit else []
    return as_sources(passages) if sum(estimate_tokens(p.text) for p in passages) <= tokens else []
