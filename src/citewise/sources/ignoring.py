"""What .gitignore, .citewiseignore and the built-in names keep out of the index."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from citewise.documents.decoding import decode, read_text
from citewise.documents.ignored_names import file_name_of, reasons_to_ignore
from citewise.sources.contents import is_there, load, state_of

GITIGNORE, OWN_IGNORE = ".gitignore", ".citewiseignore"


@dataclass(frozen=True)
class Rules:
    """Those of a folder, with those of the folders above it."""

    files: tuple[Path, ...] = ()

    @classmethod
    def above(cls, path: Path) -> "Rules":
        """As in Git, a .gitignore counts up to the top of its repository.

        It does not count if it names `path` itself, which the user has then asked for by name.
        """
        folders = path.parents[::-1]
        tops = [at for at, folder in enumerate([*folders, path]) if (folder / ".git").exists()]
        own, git = (
            _found(folders, OWN_IGNORE),
            _found(folders[tops[-1] :] if tops else (), GITIGNORE),
        )
        return cls(own if cls(git).names(path) else own + git)

    def within(self, folder: Path) -> "Rules":
        return Rules(self.files + _found((folder,), GITIGNORE) + _found((folder,), OWN_IGNORE))

    def names(self, path: Path) -> bool:
        """Whether these files ignore the path, or a folder that it is in."""
        steps = [*((folder, True) for folder in path.parents), (path, path.is_dir())]
        return bool(self.files) and any(self._verdict(*step)[0] for step in steps)

    def reason_to_pass_over(self, entry: Path, is_folder: bool) -> str | None:
        is_ignored, file = self._verdict(entry, is_folder)
        if is_ignored and not entry.name.startswith("."):
            return file
        is_brought_back = file == OWN_IGNORE and not is_ignored
        return None if is_brought_back else next(iter(reasons_to_ignore(entry.name)), None)

    def passes_over(self, path: Path, root: Path) -> bool:
        """Whether a walk from `root`, which these rules are above, would not reach the path."""
        rules, entry = self, root
        for name in path.relative_to(root).parts:
            rules, entry = rules.within(entry), entry / name
            if rules.reason_to_pass_over(entry, entry.is_dir()):
                return True
        return False

    def ignored_attachments(self, mail: Path, data: bytes) -> list[str]:
        """Those that these files would name if they lay beside the mail."""
        if not self.files:
            return []
        from citewise.documents.formats.mail import attachment_names  # Slow to import.

        names = sorted(set(attachment_names(mail.name, data)))
        return [n for n in names if self._verdict(mail.parent / file_name_of(n), False)[0]]

    def _verdict(self, entry: Path, is_folder: bool) -> tuple[bool, str]:
        """And the kind of file that gave it. The nearest decides, and ours outranks Git's."""
        for file in sorted(self.files, key=lambda f: (f.name != OWN_IGNORE, -len(f.parts))):
            if (is_ignored := _is_ignored(file, entry, is_folder)) is not None:
                return is_ignored, file.name
        return False, ""


def is_ignored_by_the_user(path: Path) -> bool:
    """Whether a .citewiseignore in a folder above it names it."""
    return Rules(_found(path.parents, OWN_IGNORE)).names(path)


def _found(folders: Iterable[Path], name: str) -> tuple[Path, ...]:
    return tuple(filter(is_there, (folder / name for folder in folders)))


def _is_ignored(rules: Path, entry: Path, is_folder: bool) -> bool | None:
    """None if no pattern names it. As in Git, "docs/*" names what is in docs, and not docs."""
    if entry == rules.parent or not entry.is_relative_to(rules.parent):
        return None
    patterns = _patterns(rules, state_of(rules))
    path = os.fsencode(entry.relative_to(rules.parent).as_posix())
    matching = patterns.find_matching(path + b"/" if is_folder else path)
    own = [each for each in matching if each.pattern.endswith(b"/") or each.match(path)]
    return bool(own[-1].is_exclude) if own else None


@lru_cache(maxsize=256)
def _patterns(file: Path, state: tuple[int, ...]) -> Any:
    from dulwich.ignore import IgnoreFilter, read_ignore_patterns  # Most folders have no such file.

    lines = (read_text(file) if file.exists() else decode(load(file))).encode("utf-8")
    return IgnoreFilter(read_ignore_patterns(io.BytesIO(lines)))
