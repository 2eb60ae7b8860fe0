"""Settings, read from the environment."""

import json
import os
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from citewise.core.errors import CitewiseError, SettingsError, UsageError
from citewise.core.messages import notice

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-311m-multilingual-r2"
FAST_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

USUAL_KEEPING, LONGEST_KEEPING = 30, 3650  # Days, for the owner's list of questions.

_COLLECTION_RULE = "use up to 64 letters, digits, hyphens and underscores"

CommaList = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    """Each field is `CITEWISE_<NAME>` in the environment, except other services' own names."""

    model_config = SettingsConfigDict(env_prefix="CITEWISE_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("citewise", False))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("citewise", False))
    docs: Annotated[tuple[Path, ...], NoDecode] = ()
    collection: str = "citewise"
    embedder_url: str | None = Field(default=None, repr=False)
    embedder: str = DEFAULT_EMBEDDER
    query_prefix: str | None = None
    passage_prefix: str | None = None
    pooling: Literal["cls", "mean", "max"] | None = None
    reranker: str = DEFAULT_RERANKER
    reranker_url: str | None = Field(default=None, repr=False)
    reranker_api_key: SecretStr | None = None
    device: Literal["cpu", "cuda"] = "cpu"
    qdrant_url: str | None = Field(default=None, validation_alias="QDRANT_URL", repr=False)
    qdrant_api_key: SecretStr | None = Field(default=None, validation_alias="QDRANT_API_KEY")
    embedder_api_key: SecretStr | None = None
    embedder_extra_body: Annotated[dict[str, Any], NoDecode] = {}
    hf_endpoint: str = Field(default="https://huggingface.co", validation_alias="HF_ENDPOINT")
    model: str | None = None
    local_model: Path | None = None  # A GGUF file, used if `model` names no other.
    answer_style: Literal["write", "quote"] = "write"
    model_chooses: bool = True  # If false, a chat model only rewords searches.
    model_calls_tools: bool = True  # If false, a chat model works in the pipeline.
    describe_pictures: bool = False  # If true, documents' pictures are sent to `model`.
    openai_base_url: str = Field(
        default="https://api.openai.com/v1", validation_alias="OPENAI_BASE_URL", repr=False
    )
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    judge_model: str | None = None
    judge_url: str | None = Field(default=None, repr=False)
    judge_api_key: SecretStr | None = None
    model_timeout: float = Field(default=60, gt=0)
    context_tokens: int = Field(default=4096, ge=1024)
    reply_tokens: int = Field(default=2048, ge=16)
    thinking: bool = True
    responses_api: bool | None = None  # For requests with tools. Unset, the model's name decides.
    deadline_seconds: float | None = Field(default=None, gt=0, le=3600)  # Unless a run sets it.
    extra_body: Annotated[dict[str, Any], NoDecode] = {}
    documents_only: bool = False
    web_fallback: bool = False
    tavily_api_key: SecretStr | None = Field(default=None, validation_alias="TAVILY_API_KEY")
    tavily_url: str = Field(default="https://api.tavily.com", repr=False)
    tools: CommaList = ()
    approve_tools: CommaList = ()
    tool_timeout: float = Field(default=30, gt=0)
    api_key: SecretStr | None = None
    api_keys: SecretStr | None = None
    read_only: CommaList = ()
    key_collections: CommaList = ()
    ceilings: CommaList = ()
    max_waiting_runs: int = Field(default=32, ge=1)
    shards: int = Field(default=1, ge=1)
    replicas: int = Field(default=1, ge=1)
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()
    public_url: str | None = None
    keep_questions: int | None = Field(default=None, ge=0, le=LONGEST_KEEPING)  # In days.
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_groups_claim: str = "groups"
    oidc_domains: CommaList = ()
    oidc_groups: CommaList = ()

    def __init__(self, **values: Any) -> None:
        # Elsewhere an empty variable is one that is not set. Here it switches the prefix off.
        prefixes = ("query_prefix", "passage_prefix")
        off = {name: "" for name in prefixes if os.environ.get(variable_name(name)) == ""}
        values = _saved_defaults(values) | off | values
        try:
            super().__init__(**{_argument_name(field): value for field, value in values.items()})
        except ValidationError as error:
            # Pydantic's own text repeats the value, which may be a secret.
            problems = (
                f"{variable_name(str(e['loc'][0]))}: {e['msg'].removeprefix('Value error, ')}"
                for e in error.errors()
            )
            raise SettingsError(f"A setting is wrong. {'; '.join(problems)}.") from None

    @field_validator("docs", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> list[Path]:
        if isinstance(value, str) and not expanded(value).exists():
            value = value.split(os.pathsep)
        paths = value if isinstance(value, list | tuple) else [value]
        return [expanded(path).absolute() for path in paths if path]

    @field_validator("keep_questions", mode="before")
    @classmethod
    def _on_or_off(cls, value: object) -> object:
        on = dict.fromkeys(("true", "yes", "on"), USUAL_KEEPING)
        return (on | dict.fromkeys(("false", "no", "off"), 0)).get(str(value).lower(), value)

    @field_validator("home", "cache", "local_model")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and expanded(path).absolute()

    @field_validator("embedder", "reranker")
    @classmethod
    def _absolute_if_folder(cls, name: str) -> str:
        folder = expanded(name)
        return str(folder.absolute()) if folder.is_dir() else name

    @field_validator("tools")
    @classmethod
    def _absolute_if_file(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(expanded(n).absolute()) if ".py:" in n else n for n in names)

    @field_validator("collection")
    @classmethod
    def _safe_as_folder_name(cls, name: str) -> str:
        if not _is_collection_name(name):
            raise ValueError(_COLLECTION_RULE)
        return name

    @field_validator(
        "qdrant_url",
        "embedder_url",
        "hf_endpoint",
        "openai_base_url",
        "tavily_url",
        "judge_url",
        "reranker_url",
        "public_url",
        "oidc_issuer",
    )
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not is_web_address(url):
            raise ValueError("give a full address, starting with http:// or https://")
        return url

    @field_validator(
        "qdrant_api_key",
        "embedder_api_key",
        "openai_api_key",
        "tavily_api_key",
        "api_key",
        "judge_api_key",
        "reranker_api_key",
    )
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        text = key.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key holds only plain ASCII characters; copy it again")
        return SecretStr(text)

    @field_validator(
        "allowed_hosts",
        "allowed_origins",
        "tools",
        "approve_tools",
        "read_only",
        "key_collections",
        "ceilings",
        "oidc_domains",
        "oidc_groups",
        mode="before",
    )
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        if isinstance(value, str):
            return [part.strip() for part in value.split(",") if part.strip()]
        return value

    @field_validator("allowed_hosts", "allowed_origins")
    @classmethod
    def _as_browsers_send_them(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.rstrip("/").lower() for name in names)

    @field_validator("extra_body", "embedder_extra_body", mode="before")
    @classmethod
    def _from_json(cls, value: object) -> object:
        try:
            return json.loads(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError('give a JSON object, such as {"temperature": 0}') from None


def for_the_judge(settings: Settings) -> Settings:
    """On another server it gets neither the writer's key nor the writer's extra fields."""
    changes: dict[str, Any] = {"model": settings.judge_model}
    if settings.judge_url:
        changes |= {"openai_base_url": settings.judge_url, "extra_body": {}}
    if settings.judge_url or settings.judge_api_key:
        changes["openai_api_key"] = settings.judge_api_key
    return settings.model_copy(update=changes)


def expanded(path: str | Path) -> Path:
    """`Path.expanduser` raises for a name such as ~$draft.docx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def checked_collection(name: str) -> str:
    if not _is_collection_name(name):
        raise UsageError(notice("collection_name", _COLLECTION_RULE))
    return name


def _is_collection_name(name: str) -> bool:
    return name.replace("-", "").replace("_", "").isalnum() and len(name) <= 64


def variable_name(field: str) -> str:
    name = field.upper()
    foreign = name.startswith(("QDRANT_", "OPENAI_", "HF_")) or name == "TAVILY_API_KEY"
    return name if foreign else f"CITEWISE_{name}"


def _argument_name(field: str) -> str:
    """Pydantic knows a field that has another service's variable only by that name."""
    variable = variable_name(field)
    return field if variable.startswith("CITEWISE_") else variable


def saved_settings_file() -> Path:
    chosen = os.environ.get("CITEWISE_CONFIG")
    return (
        Path(chosen)
        if chosen
        else platformdirs.user_config_path("citewise", False) / "settings.json"
    )


def saved_settings() -> dict[str, Any]:
    file = saved_settings_file()
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise SettingsError(f"Cannot read {file}. Delete it and run `citewise init`.") from error


def check_can_save() -> None:
    if saved_settings().keys() - Settings.model_fields.keys():
        raise UsageError(
            f"{saved_settings_file()} was not written by `citewise init`. "
            "Set CITEWISE_CONFIG to another file."
        )


def save_settings(chosen: dict[str, Any]) -> None:
    file = saved_settings_file()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        descriptor, staged = tempfile.mkstemp(dir=file.parent)  # Readable by this user only.
        with os.fdopen(descriptor, "w", encoding="utf-8") as output:
            json.dump(chosen, output, indent=2)
        Path(staged).replace(file)
    except OSError as error:
        raise CitewiseError(
            f"Cannot write {file}: {error.strerror}. Set CITEWISE_CONFIG to another file."
        ) from error


def _saved_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """What `citewise init` saved, where nothing else is set. A key goes only to its own address."""
    saved = saved_settings()
    chosen = {f for f in Settings.model_fields if f in given or os.environ.get(variable_name(f))}
    if ("model" in chosen and chosen & {"openai_base_url", "openai_api_key"}) or (
        "model" in chosen and saved.get("local_model")
    ):
        saved = {name: value for name, value in saved.items() if name == "hf_endpoint"}
    elif "openai_base_url" in saved:
        chosen -= {"openai_base_url", "openai_api_key"}
    known = saved.keys() & Settings.model_fields.keys()
    return {name: saved[name] for name in known - chosen}


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def without_secrets(url: str) -> str:
    """An address that is safe to show: no password and no query string."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
