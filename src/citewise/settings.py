"""Settings, read from the environment."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from citewise.errors import SettingsError

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

CommaList = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    """Each field is `CITEWISE_<NAME>` in the environment, except Qdrant's own two."""

    model_config = SettingsConfigDict(
        env_prefix="CITEWISE_", env_ignore_empty=True, populate_by_name=True, frozen=True
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("citewise", False))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("citewise", False))
    docs: Path | None = None
    collection: str = "citewise"
    embedder: str = DEFAULT_EMBEDDER
    query_prefix: str | None = None
    passage_prefix: str | None = None
    reranker: str = DEFAULT_RERANKER
    qdrant_url: str | None = Field(default=None, validation_alias="QDRANT_URL", repr=False)
    qdrant_api_key: SecretStr | None = Field(default=None, validation_alias="QDRANT_API_KEY")
    api_key: SecretStr | None = None
    allowed_hosts: CommaList = ()
    allowed_origins: CommaList = ()

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            # Pydantic's own text repeats the value, which may be a secret.
            problems = (
                f"{variable_name(str(e['loc'][0]))}: {e['msg'].removeprefix('Value error, ')}"
                for e in error.errors()
            )
            raise SettingsError(f"A setting is wrong. {'; '.join(problems)}.") from None

    @field_validator("home", "cache", "docs")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("embedder", "reranker")
    @classmethod
    def _absolute_if_folder(cls, name: str) -> str:
        folder = Path(name).expanduser()
        return str(folder.absolute()) if folder.is_dir() else name

    @field_validator("collection")
    @classmethod
    def _safe_as_folder_name(cls, name: str) -> str:
        plain = name.replace("-", "").replace("_", "")
        if not (plain.isalnum() and len(name) <= 64):
            raise ValueError("use up to 64 letters, digits, hyphens and underscores")
        return name

    @field_validator("qdrant_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not is_web_address(url):
            raise ValueError("give a full address, such as http://localhost:6333")
        return url

    @field_validator("qdrant_api_key", "api_key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        text = key.get_secret_value().strip()
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key holds only plain ASCII characters; copy it again")
        return SecretStr(text)

    @field_validator("allowed_hosts", "allowed_origins", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        if isinstance(value, str):
            return [part.strip().rstrip("/").lower() for part in value.split(",") if part.strip()]
        return value


def variable_name(field: str) -> str:
    name = field.upper()
    return name if name.startswith("QDRANT_") else f"CITEWISE_{name}"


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
