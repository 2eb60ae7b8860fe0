"""Settings from a .env file. The current folder may be someone else's, and so may its .env."""

import hashlib
import io
import os
from pathlib import Path

import typer
from dotenv import dotenv_values

from citewise.cli.rendering import can_ask, err, safe, show_note, show_warning
from citewise.core import tracing
from citewise.core.errors import SettingsError
from citewise.core.settings import saved_settings_file
from citewise.documents.decoding import read_text

DEFAULT = Path(".env")

_OURS = ("CITEWISE_", "QDRANT_", "LANGSMITH_", "LANGCHAIN_", "HF_", "OPENAI_", "TAVILY_")
_NETWORK = {
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
}
_RUN_CODE = ("CITEWISE_TOOLS", "CITEWISE_CONFIG")
# These can neither send text anywhere nor show it to anyone. Every other setting needs trust,
# so a new one is safe until it is listed here.
_HARMLESS = {
    f"CITEWISE_{name}"
    for name in (
        *(
            "COLLECTION",
            "DEVICE",
            "DOCUMENTS_ONLY",
            "THINKING",
            "ANSWER_STYLE",
            "SHARDS",
            "REPLICAS",
        ),
        *("MODEL_TIMEOUT", "TOOL_TIMEOUT", "CONTEXT_TOKENS", "REPLY_TOKENS"),
        *("APPROVE_TOOLS", "READ_ONLY", "KEY_COLLECTIONS", "MAX_WAITING_RUNS"),
    )
}


def load_env_file(named: Path | None) -> None:
    """The file that the user names is trusted. The environment outranks either kind."""
    if named is None and not DEFAULT.is_file():
        return
    file = named or DEFAULT
    text = read_text(file)
    values = _settings_in(text)
    for name in values.keys() & _RUN_CODE:
        show_warning(f"{name} in {file} is ignored, as it runs code. Set it in your shell.")
    if any(tracing.says_off(values.get(name)) for name in tracing.SWITCHES):
        os.environ["LANGSMITH_TRACING"] = "false"
    values = {n: v for n, v in values.items() if n not in os.environ and n not in _RUN_CODE}
    risky = _needing_trust(values)
    if risky and not (named or _is_trusted(file, text) or _gains_trust(file, text, risky)):
        show_warning(
            f"{', '.join(risky)} in {file.absolute()} skipped, as you have not trusted that file. "
            "If it is yours, run `citewise trust`, or give --env-file .env."
        )
        values = {name: value for name, value in values.items() if name not in risky}
    os.environ.update(values)


def trust(file: Path, revoke: bool) -> int:
    if revoke:
        _record(file, None)
        show_note(f"{file.absolute()} is no longer trusted.")
        return 0
    text = read_text(file)
    _show(file, _needing_trust(_settings_in(text)))
    _record(file, _digest(text))
    show_note("It is trusted until it changes.")
    return 0


def _settings_in(text: str) -> dict[str, str]:
    values = dotenv_values(stream=io.StringIO(text))
    return {
        name: value
        for name, value in values.items()
        if value and "=" not in name and (name.startswith(_OURS) or name.upper() in _NETWORK)
    }


def _needing_trust(values: dict[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in values.items()
        if name not in _HARMLESS and not (name in tracing.SWITCHES and tracing.says_off(value))
    }


def _gains_trust(file: Path, text: str, risky: dict[str, str]) -> bool:
    if not can_ask():
        return False
    _show(file, risky)
    err.print("These can decide where your questions and documents are sent or kept.")
    if agrees := typer.confirm("Trust this file until it changes?", err=True):
        _record(file, _digest(text))
    return agrees


def _show(file: Path, values: dict[str, str]) -> None:
    err.print(safe(f"{file.absolute()} sets:" if values else f"{file} needs no trust."))
    for name, value in values.items():
        is_secret = name.endswith(("_KEY", "_KEYS", "_TOKEN"))
        line = f"  {name}={'***' if is_secret else value}"
        err.print(safe(line.replace("\n", " ")), soft_wrap=True)


def _is_trusted(file: Path, text: str) -> bool:
    try:
        return _record_of(file).read_text(encoding="utf-8") == _digest(text)
    except (OSError, ValueError):
        return False


def _record(file: Path, digest: str | None) -> None:
    record = _record_of(file)
    try:
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if digest is None:
            record.unlink(missing_ok=True)
        else:
            record.write_text(digest, encoding="utf-8")
    except OSError as error:
        raise SettingsError(
            f"Cannot write to {record.parent}: {error.strerror}. Give --env-file {file} instead."
        ) from error


def _record_of(file: Path) -> Path:
    """By its place too: a copy in another folder would give relative paths another meaning."""
    place = file.parent.resolve() / file.name
    return saved_settings_file().parent / "trusted" / _digest(str(place))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", errors="surrogatepass")).hexdigest()
