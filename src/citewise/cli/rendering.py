"""How results look in a terminal. Text from documents is never read as markup or escapes."""

import json
import re
import sys
from collections.abc import Iterator
from itertools import groupby

from rich.console import Console
from rich.text import Text

from citewise.answering.markdown import excerpt
from citewise.client.events import Step
from citewise.core.answer import Answer, Citation, Passage
from citewise.core.messages import phrase
from citewise.core.report import DocumentInfo, IngestReport
from citewise.documents.markup import typed
from citewise.language.language import language_of

out = Console(highlight=False)
err = Console(stderr=True, highlight=False)

# Control characters but tab and line feed, line separators, and overrides of text direction.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_STYLED = re.compile(r"`[^`\n]+`|^### (?P<heading>.+)|\*\*(?=\S)(?P<bold>[^*]+)(?<=\S)\*\*", re.M)
_ESCAPED_INDEX = re.compile(r"(\[\d+)\\\]")

_STATE_STYLES = {"ready": "green", "keywords": "yellow", "failed": "red"}
_WIDEST = 100
_ROWS_NAMED = 20
_SHOWN_WHOLE = 2  # More would push "I don't know" off the screen.


def can_ask() -> bool:
    """Whether someone is at a terminal, to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty()


def safe(text: str, style: str = "") -> Text:
    return Text(UNSAFE.sub("\ufffd", text), style)


def show_error(message: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), safe(message)), soft_wrap=True)


def show_warning(message: str) -> None:
    err.print(Text.assemble(("Warning: ", "yellow"), safe(message)), soft_wrap=True)


def show_note(message: str) -> None:
    err.print(safe(message, "dim"), soft_wrap=True)


def show_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    # JSON allows these raw, but terminals act on them and line readers split at them.
    print(UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text), flush=True)


def show_documents(documents: list[DocumentInfo]) -> None:
    for root, group in groupby(sorted(documents, key=lambda d: d.root), key=lambda d: d.root):
        out.print(safe(root, "bold"), soft_wrap=True)
        for document in group:
            label = Text(f"  {document.state:<9}", _STATE_STYLES[document.state])
            size = f"{document.passages:,} passage{'' if document.passages == 1 else 's'}"
            if document.without_vectors:
                size += f", {document.without_vectors:,} without dense vectors"
            if document.date:
                size += f", {document.date[:10]} by its {document.dated_by}"
            notes = (safe(note, "yellow") for note in (document.error, *document.warnings) if note)
            name = Text.assemble(safe(document.source), (f"  {size}", "dim"))
            show_beside(out, label, name, *notes)


def show_step(step: Step) -> None:
    show_beside(err, safe(f"{step.step:<8}", "dim cyan"), safe(step.detail, "dim"))


def show_report(report: IngestReport, console: Console) -> None:
    passages = f"{report.passages:,} passage{'s' * (report.passages != 1)}"
    has_written = report.passages or report.embedded
    written = f" ({passages}, {report.embedded:,} embedded)" if has_written else ""
    console.print(f"Documents: {report.summary}{written}.", soft_wrap=True)
    if report.passed_over:
        counts = ", ".join(f"{count:,} {why}" for why, count in report.passed_over.items())
        console.print(f"Passed over: {counts}.", soft_wrap=True)


def show_file_problems(report: IngestReport) -> None:
    for problem in report.failed:
        show_warning(f"{problem.source} was not read: {problem.reason}.")
    for problem in report.warnings:
        show_warning(f"{problem.source}: {problem.reason}.")


def show_answer(answer: Answer) -> None:
    err.print()
    for warning in answer.warnings:
        show_warning(warning)
    if answer.error:
        show_error(answer.error.message)
        return
    _show_markdown(answer.answer)
    # A list of the documents is its own source.
    citations = [
        each for each in answer.citations if (each.kind, each.source) != ("tool", "catalogue")
    ]
    if citations:
        out.print()
    said = _letters(answer.answer)
    for citation in citations:
        words = citation.highlight or citation.quote
        quote = [] if _letters(words) in said else [safe(f"“{words}”", "dim")]
        if citation.worked_out and citation.worked_out.sql:
            quote = [safe(words, "dim")]
        elif len(citation.rows) > 1:
            count = citation.row_count or len(citation.rows)
            more = f"… ({count:,} in all)" if count > _ROWS_NAMED else ""
            quote = [safe(f"Rows {', '.join(map(str, citation.rows[:_ROWS_NAMED]))}{more}", "dim")]
        show_beside(
            out,
            Text(f"[{citation.n}]", "bold cyan"),
            _place(citation),
            *quote,
            *_figures(citation, answer),
        )
    _show_what_else(answer)


def _show_what_else(answer: Answer) -> None:
    if answer.suggestions:
        out.print(safe(f"\n{phrase('did_you_mean', language_of(answer.original_query))}", "bold"))
    for number, suggestion in enumerate(answer.suggestions, start=1):
        show_beside(out, Text(f"{number}.", "bold cyan"), safe(suggestion))
    if answer.related:
        out.print(safe(f"\n{phrase('related', language_of(answer.original_query))}", "bold"))
    for index, passage in enumerate(answer.related):
        if answer.status == "unknown" and index < _SHOWN_WHOLE:
            out.print()
            _show_passage(passage, safe(passage.text))
        else:
            _show_passage(passage, safe(excerpt(passage.text), "dim"))


def _show_markdown(markdown: str) -> None:
    """A listing is written as it is, for copying: Rich would wrap it and expand its tabs."""
    done = 0
    for start, end in [*typed(markdown).listings, (len(markdown), len(markdown))]:
        if prose := _ESCAPED_INDEX.sub(r"\1]", markdown[done:start]):
            text = _styled(prose) if out.is_terminal else safe(prose)
            text.highlight_regex(r"(?<!\S)\[\d+\]", "bold cyan")
            out.print(text, width=_width(out), soft_wrap=not out.is_terminal, end="")
        out.file.write(UNSAFE.sub("\ufffd", markdown[start:end]))
        done = end
    out.print()


def _figures(citation: Citation, answer: Answer) -> Iterator[Text]:
    language = language_of(answer.original_query)
    for figure in citation.figures:
        yield safe(phrase("figure_at", language, excerpt(figure.text.partition("\n")[0])), "dim")
        if figure.description:
            yield safe(phrase("model_describes", language, figure.description), "dim")


def _styled(markdown: str) -> Text:
    """Headings and bold as a terminal shows them."""
    text, done = Text(), 0
    for match in _STYLED.finditer(markdown):
        if words := match["heading"] or match["bold"]:
            text += safe(markdown[done : match.start()]) + safe(words, "bold")
            done = match.end()
    return text + safe(markdown[done:])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def show_passages(passages: list[Passage]) -> None:
    for index, passage in enumerate(passages):
        if index:
            out.print()
        _show_passage(passage, safe(passage.text))


def show_matches(passages: list[Passage], words: str) -> None:
    for passage in passages:
        text = safe(passage.text)
        text.highlight_words([words], "reverse")
        out.print(_place(passage), soft_wrap=True)
        show_beside(out, Text(" "), text)


def _show_passage(passage: Passage, text: Text) -> None:
    show_beside(out, Text(f"{passage.score:.2f}", "cyan"), _place(passage), text)


def _place(item: Citation | Passage) -> Text:
    heading = f" · {item.heading}" if item.heading not in ("", item.sheet) else ""
    rest = (
        item.place[len(item.source) :]
        + heading
        + "".join(f" · {each}" for each in (item.date, item.url) if each)
    )
    return Text.assemble(safe(item.source, "bold"), safe(rest))


def show_beside(console: Console, label: Text, *lines: Text) -> None:
    """A hanging indent. Piped output is not wrapped, so that it can be searched."""
    body = Text("\n").join(lines)
    indent = " " * (label.cell_len + 1)
    wrapped = (
        body.wrap(console, _width(console) - len(indent)) if console.is_terminal else body.split()
    )
    console.print(Text.assemble(label, " ", Text(f"\n{indent}").join(wrapped)), soft_wrap=True)


def _width(console: Console) -> int:
    return min(console.width, _WIDEST)
