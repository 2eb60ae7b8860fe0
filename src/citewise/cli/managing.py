"""The commands that change or show the library. Each returns its exit status."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from citewise.cli import rendering
from citewise.cli.bars import Bars
from citewise.cli.rendering import can_ask
from citewise.cli.running import DONE, SOME_FILES_UNREAD
from citewise.client.blocking import Client
from citewise.client.connecting import connect
from citewise.core.errors import UsageError
from citewise.core.report import IngestReport
from citewise.core.settings import expanded, is_url
from citewise.sources.contents import as_text
from citewise.sources.file_paths import named, named_each_once
from citewise.sources.folders import real
from citewise.sources.vanished import MAY_BE_UNMOUNTED


@dataclass(frozen=True)
class Target:
    url: str | None
    collection: str | None

    @contextmanager
    def connected(self, briefly: bool = False) -> Iterator[tuple[Client, Bars]]:
        with Bars() as bars, connect(self.url, collection=self.collection, progress=bars) as client:
            if briefly:
                client.take_turns()
            yield client, bars


def ingest(
    target: Target,
    paths: list[str],
    from_the_web: dict[str, Any],
    quick: bool,
    yes: bool,
    as_json: bool,
) -> int:
    with target.connected() as (client, bars):
        report = client.ingest(*paths, quick=True, force=yes, **from_the_web)
        with bars.paused():
            rendering.show_file_problems(report)
            question = f"Remove the {report.kept:,} documents whose files are gone?"
            agrees = report.kept and can_ask() and typer.confirm(question, err=True)
        if agrees:
            report = _after_removing_the_kept(client, paths, report)
        if report.without_vectors and not quick:
            rendering.show_note("Keywords are ready. Ctrl-C is safe: the next ingest goes on.")
            report += client.embed()
    _show(report, as_json)
    return SOME_FILES_UNREAD if report.failed or report.kept else DONE


def _after_removing_the_kept(client: Client, paths: list[str], first: IngestReport) -> IngestReport:
    second = client.ingest(*(path for path in paths if not is_url(path)), quick=True, force=True)
    warnings = [each for each in first.warnings if not each.has(MAY_BE_UNMOUNTED)]
    changes = {"removed": first.removed + second.removed, "kept": 0, "warnings": warnings}
    return first.model_copy(update=changes | {"without_vectors": second.without_vectors})


def rebuild(target: Target, quick: bool, as_json: bool) -> int:
    with target.connected() as (client, _):
        report = client.rebuild(quick=quick)
    if as_json:
        rendering.show_json(report.model_dump())
    else:
        rendering.out.print(
            f"Embedded {report.embedded:,} passages; {report.without_vectors:,} left."
        )
    return DONE


def export(target: Target, file: Path, force: bool) -> int:
    with target.connected() as (client, _):
        count = client.export(file, force=force)
    rendering.out.print(rendering.safe(f"Documents exported to {file}: {count:,}."), soft_wrap=True)
    return DONE


def save_feedback(target: Target, file: Path, force: bool) -> int:
    with target.connected() as (client, _):
        count = client.save_feedback(file, force=force)
    rendering.out.print(
        rendering.safe(f"Rated questions saved in {file}: {count:,}."), soft_wrap=True
    )
    return DONE


def restore(target: Target, file: Path, as_json: bool) -> int:
    with target.connected() as (client, _):
        report = client.restore(file)
    _show(report, as_json)
    return DONE


def list_documents(target: Target, as_json: bool) -> int:
    with target.connected(briefly=True) as (client, _):
        documents, collections = client.documents(), client.collections()
    if as_json:
        listed = [document.model_dump() for document in documents]
        rendering.show_json({"documents": listed, "collections": collections})
        return DONE
    rendering.show_documents(documents)
    if not documents:
        rendering.show_note("No documents. Add some with `citewise ingest PATH`.")
    if len(collections) > bool(documents):
        rendering.show_note(f"Collections: {', '.join(collections)}. Choose with --collection.")
    return DONE


def remove(target: Target, names: list[str], yes: bool, as_json: bool) -> int:
    with target.connected() as (client, _):
        names = [as_indexed(client, name) for name in names]
        if can_ask() and not yes:
            documents = client.documents()
            if (count := len(named_each_once(documents, names))) > 1:
                question = f"Remove {count:,} of the collection's {len(documents):,} documents?"
                typer.confirm(question, abort=True, err=True)
        removed = client.remove(*names)
    if as_json:
        listed = [document.model_dump() for document in removed]
        rendering.show_json({"removed": len(removed), "documents": listed})
    else:
        for document in removed:
            rendering.out.print(rendering.safe(f"Removed {document.source}"), soft_wrap=True)
        rendering.show_note("The files are untouched, and ingesting them adds them again.")
        rendering.show_note("A conversation that quoted them keeps its answers until you clear it.")
    return DONE


def as_indexed(client: Client, name: str) -> str:
    """A path from the current folder if the library has that, and otherwise the name as it is."""
    path = expanded(name)
    full = as_text(real(path) if path.is_dir() else real(path.parent) / path.name)
    try:
        return full if name.strip() and named(client.documents(), full) else name
    except UsageError:
        return name


def _show(report: IngestReport, as_json: bool) -> None:
    if as_json:
        rendering.show_json(report.model_dump())
    else:
        rendering.show_report(report, rendering.out)
    if report.without_vectors:
        rendering.show_note(
            f"{report.without_vectors:,} passages are found by keywords only, "
            "until a server or `citewise ingest` without --quick embeds them."
        )
