"""Files in a folder that are not documents, or that their owner has said to leave out."""

import io
import os
import re
from dataclasses import dataclass
from fnmatch import translate
from functools import lru_cache
from pathlib import Path
from typing import Any

from citewise.documents.decoding import read_text

GITIGNORE, OWN_IGNORE = ".gitignore", ".citewiseignore"

_BY_NAME = {
    "hidden or temporary": ".* ~$* node_modules __pycache__ thumbs.db desktop.ini",
    "keys and secrets": "*.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.ppk *.tfstate *.env "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json client_secret*.json "
    "service?account*.json secrets.json secrets.y*ml secrets.toml secrets.ini",
    "lock files": "*.lock *-lock.json *-lock.yaml *.lockb go.sum npm-shrinkwrap.json",
    "minified code": "*.min.js *.min.css *.js.map *.css.map *.bundle.js",
}


@dataclass(frozen=True)
class Rules:
    """Those of a folder, with those of the folders above it."""

    files: tuple[Path, ...] = ()

    def within(self, folder: Path) -> "Rules":
        found = (folder / name for name in (GITIGNORE, OWN_IGNORE))
        return Rules((*self.files, *filter(Path.is_file, found)))

    def reason_to_pass_over(self, entry: Path, is_folder: bool) -> str | None:
        """The nearest rule decides, and .citewiseignore outranks .gitignore."""
        name = entry.name.lower()
        for file in sorted(self.files, key=lambda f: (f.name != OWN_IGNORE, -len(f.parts))):
            relative = entry.relative_to(file.parent).as_posix() + "/" * is_folder
            verdict = _patterns(file, file.stat().st_mtime_ns).is_ignored(os.fsencode(relative))
            if verdict and not name.startswith("."):
                return file.name
            if verdict is False and file.name == OWN_IGNORE:
                return None
            if verdict is False:
                break
        matches = (why for why, pattern in _PATTERNS.items() if pattern.match(name))
        return next(matches, None)


_PATTERNS = {
    why: re.compile("|".join(map(translate, names.split()))) for why, names in _BY_NAME.items()
}


@lru_cache(maxsize=256)
def _patterns(file: Path, modified: int) -> Any:
    from dulwich.ignore import IgnoreFilter, read_ignore_patterns  # Most folders have no such file.

    lines = read_text(file).encode("utf-8")
    return IgnoreFilter(read_ignore_patterns(io.BytesIO(lines)))
