"""The per-user cache of converted models."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from filelock import FileLock

from citewise.core.errors import ModelError
from citewise.core.progress import Progress, Update
from citewise.core.settings import Settings
from citewise.models.checkpoint import OPTIONAL_FILES, REQUIRED_FILES, ModelCard
from citewise.models.download import download

_LAYOUT = "models-v2"
_CARD = "card.json"
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?", re.ASCII)


def prepare(name: str, settings: Settings, progress: Progress) -> tuple[Path, ModelCard]:
    """The converted model's folder. Only the first call for a model touches the network."""
    cache = settings.cache
    folder = cache / _LAYOUT / _cache_name(name)
    try:
        if not (folder / _CARD).exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not (folder / _CARD).exists():
                    _install(name, settings.hf_endpoint.rstrip("/"), folder, progress)
        return folder, ModelCard.model_validate_json((folder / _CARD).read_bytes())
    except OSError as error:
        raise ModelError(
            f"Could not keep the model {name} in {cache}: {error.strerror or error}. "
            "Free some space, or set CITEWISE_CACHE to a folder that you can write to."
        ) from error
    except ValueError as error:
        raise load_failure(name, folder, error) from error


def is_at_hand(name: str, settings: Settings) -> bool:
    return Path(name).is_dir() or (settings.cache / _LAYOUT / _cache_name(name) / _CARD).exists()


def load_failure(name: str, folder: Path, error: Exception) -> ModelError:
    """Downloading again cures only damage, so the other causes are told apart."""
    cause = " ".join(str(error).split())[:200] or type(error).__name__
    if closed := [file.name for file in folder.glob("*") if not os.access(file, os.R_OK)]:
        cure = f"This account may not read {closed[0]}: run `chmod -R a+rX {folder}`."
    elif isinstance(error, MemoryError) or "alloc" in cause.lower():
        cure = "There is too little memory: close other programs."
    else:
        cure = f"If the cached copy is damaged, delete {folder} and try again."
    return ModelError(f"The model {name} cannot be loaded ({cause}). {cure}")


def _cache_name(name: str) -> str:
    source = Path(name)
    if source.is_dir():
        files = (source / file for file in (*REQUIRED_FILES, *OPTIONAL_FILES))
        state = [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        return f"local--{hashlib.sha256(ascii(state).encode()).hexdigest()[:16]}"
    if not _HUB_NAME.fullmatch(name):
        raise ModelError(
            f"{name} is neither a folder nor a model's name such as intfloat/e5-small-v2. "
            "Check CITEWISE_EMBEDDER and CITEWISE_RERANKER."
        )
    return name.replace("/", "--")


def _install(name: str, endpoint: str, folder: Path, progress: Progress) -> None:
    from citewise.models.convert import convert  # Slow to import, and needed once.

    downloads, staging = Path(f"{folder}.download"), Path(f"{folder}.converting")
    source = Path(name)
    if not source.is_dir():
        source = downloads
        download(name, endpoint, downloads, progress)
    progress(Update(f"Converting {name}", 0, 1, "steps"))
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        card = convert(source, staging)
    except (ValueError, KeyError) as error:
        shutil.rmtree(staging)
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"The model {name} cannot be used: {reason}. "
            f"Choose a BERT, XLM-R or ModernBERT model that has {', '.join(REQUIRED_FILES)}."
        ) from error
    (staging / _CARD).write_text(card.model_dump_json(), encoding="utf-8")
    shutil.rmtree(folder, ignore_errors=True)
    staging.rename(folder)  # The model appears whole or not at all.
    shutil.rmtree(downloads, ignore_errors=True)
    progress(Update(f"Converting {name}", 1, 1, "steps"))
