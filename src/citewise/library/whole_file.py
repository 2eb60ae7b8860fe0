"""Write an export so that it appears whole or not at all, and replaces nothing of the user's."""

import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citewise.errors import UsageError

STAMP_IN_EXPORT = "stamp.json"


def check_export_target(file: Path, force: bool) -> None:
    with suppress(OSError):  # Writing it will fail too, with the cause.
        if file.is_dir():
            raise UsageError(f"{file} is a folder. Name a file, such as library.zip.")
        if not force and file.stat().st_size and not _is_export(file):
            raise UsageError(
                f"{file} exists, and is not an earlier export. Choose another name, or use --force."
            )


def _is_export(file: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as archive:
        return b'"fingerprint"' in archive.read(STAMP_IN_EXPORT)
    return False


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the file's place if nothing goes wrong."""
    partial = file.with_name(f"{file.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(file)
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Choose another place.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
