"""Labelled question sets on disk. docs/quality.md gives the format and the sources."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cached_models import Cache, CachedEmbedder, CachedReranker

from citewise import Answer, Library, Settings
from citewise.answering.checking.drafts import strip_markers
from citewise.evaluation.cases import Case, read_cases
from citewise.evaluation.scoring import contains, is_source
from citewise.search.scoring import FITTED

Json = dict[str, Any]

_LONGEST_SHORT_ANSWER = 100  # Bytes, on average over a set.
_KEPT_BYTES = 600
_KEPT_BYTES_OF_A_WHOLE_ANSWER = 1800
_KEPT_BYTES_OF_A_FIGURE = 300
_PROBE = 20


@dataclass(frozen=True)
class Question:
    case: Case
    spans: list[str]  # The labelled evidence, where the set gives its words.
    long_form: bool
    needs_every_source: bool
    must: Sequence[Sequence[str]] = ()  # A complete answer has one string of each group.
    forbid: Sequence[str] = ()
    is_aggregate: bool = False  # From a whole table, so no passage has the answer.
    within: str | None = None  # The one document that it is asked of.
    is_a_cell: bool = False  # It is asked briefly, as for a grid.

    @property
    def context(self) -> Json:
        return {"within": self.within, "brief": self.is_a_cell}

    def is_evidence(self, source: str, text: str) -> bool:
        if not is_source(self.case, source):
            return False
        if self.must:
            return self._is_complete(text)
        if self.spans:
            return any(_overlaps(text, span) for span in self.spans)
        return self.long_form or self.needs_every_source or self._has_answer(text)

    def marks(self, answer: Answer) -> dict[str, float]:
        marks = self._marks(answer)
        if marks.keys() & {"correct", "refused"}:
            marks["wrong"] = answer.status == "answered" and not marks.get("correct")
        return marks

    def _marks(self, answer: Answer) -> dict[str, float]:
        if self.case.unanswerable:
            return {"refused": answer.status == "unknown"}
        if self.must:
            return self._marks_for_a_whole_answer(answer)
        held = {p.source for p in answer.passages if self.is_evidence(p.source, p.text)}
        found = len(held) / len(self.case.sources) if self.needs_every_source else bool(held)
        # A quotation cannot say yes or no, and proves nothing by repeating the question.
        if self.case.answers in (["yes"], ["no"]) or self._has_answer(self.case.question):
            return {"found": found}
        return {"found": found, "correct": bool(answer.citations) and self._is_correct(answer)}

    def _marks_for_a_whole_answer(self, answer: Answer) -> dict[str, float]:
        size, text = _KEPT_BYTES_OF_A_WHOLE_ANSWER, strip_markers(answer.answer)
        is_cited = any(is_source(self.case, each.source) for each in answer.citations)
        is_clean = not any(contains(text, words) for words in self.forbid)
        found = self._is_complete(" ".join(_cut(p.text, size) for p in answer.passages))
        if self.is_aggregate:  # A figure must come first, not stand somewhere among quoted rows.
            opening = _cut(text, _KEPT_BYTES_OF_A_FIGURE if len(self.must) == 1 else size)
            correct = is_cited and is_clean and self._is_complete(opening)
            return {"correct": correct, "reached": correct}
        correct = is_cited and is_clean and self._is_complete(_cut(text, size))
        offered = self._is_complete(" ".join(_cut(p.text, size) for p in answer.related))
        return {"found": found, "reached": correct or offered, "correct": correct}

    def _is_complete(self, text: str) -> bool:
        return all(any(contains(text, words) for words in group) for group in self.must)

    def _is_correct(self, answer: Answer) -> bool:
        text = _cut(strip_markers(answer.answer), _KEPT_BYTES * (1 + self.is_a_cell))
        if self.long_form:
            return self.is_evidence(answer.citations[0].source, text)
        return self._has_answer(text) and any(
            is_source(self.case, c.source) for c in answer.citations
        )

    def _has_answer(self, text: str) -> bool:
        return any(contains(text, wanted) for wanted in self.case.answers)


def read_records(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def questions_of(data: Path) -> list[Question]:
    if (data / "questions.csv").exists():
        return [Question(case, [], False, False) for case in read_cases(data / "questions.csv")]
    if (data / "grid.json").exists():
        return list(_cells_of(json.loads((data / "grid.json").read_bytes())))
    records = read_records(data / "questions.jsonl")
    answerable = [record for record in records if record["answerable"]]
    lengths = [len(answer.encode("utf-8")) for r in answerable for answer in r.get("answers", [])]
    long_form = sum(lengths) / (len(lengths) or 1) > _LONGEST_SHORT_ANSWER
    chained = all(len({each["doc"] for each in r["evidence"]}) > 1 for r in answerable)
    questions = []
    for record, case in zip(records, read_cases(data / "questions.jsonl"), strict=True):
        case.sources = sorted({each["doc"] for each in record["evidence"]})
        # Words taken from a PDF depend on what extracted them.
        usable = not chained and (data / "corpus.jsonl").exists()
        spans = [each["text"] for each in record["evidence"] if each["text"] and usable]
        whole = (
            record.get("must", []),
            record.get("forbid", []),
            record.get("kind") == "table-aggregate",
            record.get("within"),
            record.get("kind") == "cell",
        )
        questions.append(Question(case, spans, long_form, chained, *whole))
    return questions


def _cells_of(grid: Json) -> Iterator[Question]:
    for source, cells in grid["cells"].items():
        for question, spans in zip(grid["questions"], cells, strict=True):
            case = Case(id=source, question=question, unanswerable=not spans, sources=[source])
            yield Question(case, spans, True, False, within=source, is_a_cell=True)


def folder_name(data: Path) -> str:
    """For its index. A set's training part may be a folder of the same name under `train`."""
    return f"train-{data.name}" if data.parent.name == "train" else data.name


def documents_of(data: Path, work: Path) -> Path:
    if (data / "docs").is_dir():
        return data / "docs"
    folder = work / folder_name(data) / "docs"
    folder.mkdir(parents=True, exist_ok=True)
    for document in read_records(data / "corpus.jsonl"):
        text = f"# {document['title']}\n\n{document['text']}\n"
        (folder / f"{document['id']}.md").write_text(text, encoding="utf-8")
    return folder


def indexed(data: Path, work: Path, quick: bool = False) -> Library:
    """The index is kept in `work`, so a second run starts at once."""
    library = Library(
        Settings(home=work / folder_name(data) / ("quick" if quick else "home"), model=None)
    )
    library.ingest(documents_of(data, work), quick=quick)
    return library


@contextmanager
def cached(data: Path, work: Path, quick: bool = False) -> Iterator[Library]:
    """The same, and the models' scores are kept there too. Not for timing."""
    folder = work / folder_name(data)
    folder.mkdir(parents=True, exist_ok=True)
    settings = Settings(home=folder / ("quick" if quick else "home"), model=None)
    cache = Cache(folder / "scores.pickle")
    with Library(settings) as library:
        library.use_models(CachedEmbedder(settings, cache), CachedReranker(settings, cache), FITTED)
        library.ingest(documents_of(data, work), quick=quick)
        try:
            yield library
        finally:
            cache.save()


def _cut(text: str, size: int) -> str:
    return text.encode("utf-8")[:size].decode("utf-8", "ignore")


def _overlaps(text: str, span: str) -> bool:
    """By the span's middle, as either may have been cut at its ends."""
    letters = "".join(filter(str.isalnum, span.casefold()))
    start = max(0, (len(letters) - _PROBE) // 2)
    return letters[start : start + _PROBE] in "".join(filter(str.isalnum, text.casefold()))
