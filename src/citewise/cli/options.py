"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Url = Annotated[str | None, typer.Option(help="Use the server at this address.")]
Docs = Annotated[Path | None, typer.Option(help="Ingest this file or folder first.")]
Collection = Annotated[
    str | None, typer.Option("--collection", "-c", help="A separate set of documents, by name.")
]
Within = Annotated[
    list[str] | None,
    typer.Option("--in", metavar="PATH", help="Only this file, folder or pattern; ! leaves out."),
]
Since = Annotated[
    str | None, typer.Option(metavar="DAY", help="Only documents of this day or later.")
]
Until = Annotated[str | None, typer.Option(metavar="DAY", help="Only documents up to this day.")]
Quick = Annotated[bool, typer.Option("--quick", help="Stop when keyword search is ready.")]
Options = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Set a run context field, as in grader=model."
    ),
]
Threshold = Annotated[
    float | None, typer.Option(help="Score needed to answer, 0 to 1.", show_default="0.54")
]
EnvFile = Annotated[
    Path | None, typer.Option(help="Take settings from this file, in place of ./.env.")
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite any file.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Log each step.")]
