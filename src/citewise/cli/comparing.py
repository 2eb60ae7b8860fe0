"""`citewise compare`: a grid that fills in as it goes, and can be stopped and continued."""

import time
from pathlib import Path

from rich.text import Text

from citewise.cli import rendering
from citewise.cli.commands import Asking
from citewise.cli.running import DONE, FAILED
from citewise.client.grids import cell_source, cell_text, grid_file
from citewise.core.answer import DocumentAnswers, Grid
from citewise.core.errors import UsageError
from citewise.core.files import check_is_new, write_output
from citewise.documents.spreadsheets import format_of

_KEEP_EVERY_SECONDS = 5


def compare(
    asking: Asking, questions: list[str], file: Path | None, force: bool, as_json: bool
) -> int:
    unfinished = _Unfinished(file)
    if file:
        format_of(file.name)
        check_is_new(file, force)
    shown = 0
    with asking.target.connected() as (client, bars):
        context = asking.prepare(client, patient=True)

        def show(grid: Grid) -> None:
            nonlocal shown
            unfinished.note(grid)
            while not as_json and shown < len(grid.rows) and all(grid.rows[shown].cells):
                with bars.paused():
                    _show_row(grid.questions, grid.rows[shown])
                shown += 1

        try:
            grid = client.compare(
                *questions, context=context, earlier=unfinished.read(), on_cell=show
            )
        except BaseException:
            unfinished.keep()
            raise
        show(grid)
    failures = {c.answer for row in grid.rows for c in row.cells if c and c.status == "failed"}
    if file and not failures:
        write_output(file, grid_file(grid, format_of(file.name)))
        unfinished.drop()
        rendering.show_note(f"Saved in {file}.")
    if as_json:
        rendering.show_json(grid.model_dump())
    for message in failures:
        unfinished.keep()
        rendering.show_error(message)
    return FAILED if failures else DONE


class _Unfinished:
    """The cells so far, kept beside the file that they are for until that is written."""

    def __init__(self, file: Path | None) -> None:
        self._file = file and file.with_name(f"{file.name}.unfinished")
        self._grid: Grid | None = None
        self._kept_at = time.monotonic()

    def read(self) -> Grid | None:
        if not self._file or not self._file.exists():
            return None
        try:
            return Grid.model_validate_json(self._file.read_bytes())
        except (OSError, ValueError):
            raise UsageError(f"{self._file} is not a grid to go on with. Move it away.") from None

    def note(self, grid: Grid) -> None:
        self._grid = grid
        if time.monotonic() > self._kept_at + _KEEP_EVERY_SECONDS:
            self.keep()

    def keep(self) -> None:
        if self._file and self._grid:
            write_output(self._file, self._grid.model_dump_json().encode(), is_private=True)
            self._kept_at = time.monotonic()

    def drop(self) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)


def _show_row(questions: list[str], row: DocumentAnswers) -> None:
    rendering.out.print(rendering.safe(f"\n{row.source}", "bold"), soft_wrap=True)
    for question, cell in zip(questions, row.cells, strict=True):
        is_found = cell is not None and cell.status == "answered"
        place = cell_source(cell, question, with_file=False)
        lines = [
            rendering.safe(question, "cyan"),
            rendering.safe(cell_text(cell, question), "" if is_found else "yellow"),
            *([rendering.safe(place, "dim")] if place else []),
        ]
        rendering.show_beside(rendering.out, Text(" "), *lines)
