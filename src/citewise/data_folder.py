"""The data folder holds the documents' text, so no other account may look into it."""

import stat
from contextlib import suppress
from pathlib import Path

_CONTENTS = ("index", "originals", "server")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(home: Path) -> None:
    """Make the folder, or close one that is there. Raises OSError if it cannot be made."""
    home.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    if not _closed(home):  # It is shared, as /tmp is, or it is another account's volume.
        for name in _CONTENTS:
            (home / name).mkdir(mode=stat.S_IRWXU, exist_ok=True)
            _closed(home / name)
        (home / "conversations.sqlite").touch(mode=stat.S_IRUSR | stat.S_IWUSR)
        for file in home.glob("conversations.sqlite*"):
            _closed(file)


def _closed(path: Path) -> bool:
    """Take away what others may do with it, and say whether that could be done."""
    with suppress(OSError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & stat.S_ISVTX:
            return False
        if mode & _OTHERS:
            path.chmod(mode & ~_OTHERS)
        return True
    return False
