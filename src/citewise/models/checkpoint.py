"""Read what a publisher's model folder says about the model."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from citewise.models.modernbert import MAX_TOKENS

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
HEAD = "head.npz"  # A reranker's last layers, written by the conversion.
REQUIRED_FILES = (CONFIG, TOKENIZER, WEIGHTS)
OPTIONAL_FILES = (
    "modules.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)

_MODEL_TYPES = ("bert", "xlm-roberta", "modernbert")
_MODULES = ("Transformer", "Pooling", "Normalize")
_ONE_SPACE = {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


class ModelCard(BaseModel):
    """What inference needs to know; saved beside the converted weights."""

    weights_sha256: str
    tokenizer_sha256: str
    dimensions: int
    max_tokens: int
    is_reranker: bool
    is_modernbert: bool = False
    pooling: str  # Empty if the folder does not say.
    lower_case: bool
    query_prefix: str | None
    passage_prefix: str | None


def read_config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = _read_json(folder / CONFIG, {})
    if config.get("model_type") not in _MODEL_TYPES:
        raise ValueError(f"it is of type {config.get('model_type')}, not BERT, XLM-R or ModernBERT")
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("it does not use absolute positions")
    return config


def first_position(config: dict[str, Any]) -> int:
    """XLM-R numbers its positions from just after the padding token."""
    return int(config["pad_token_id"]) + 1 if config["model_type"] == "xlm-roberta" else 0


def describe(folder: Path) -> ModelCard:
    if missing := [name for name in REQUIRED_FILES if not (folder / name).is_file()]:
        raise ValueError(f"its folder lacks {' and '.join(missing)}")
    config = read_config(folder)
    for module in _read_json(folder / "modules.json", []):
        if (kind := module["type"].rpartition(".")[2]) not in _MODULES:
            raise ValueError(f"it has a {kind} module")
    limits = _read_json(folder / "sentence_bert_config.json", {})
    prompts = _read_json(folder / "config_sentence_transformers.json", {}).get("prompts") or {}
    positions = config["max_position_embeddings"] - first_position(config)
    is_modernbert = config["model_type"] == "modernbert"
    is_reranker = "ForSequenceClassification" in "".join(config.get("architectures") or [])
    if is_modernbert and is_reranker:
        raise ValueError("it is a ModernBERT reranker, and only such embedders are supported")
    with (folder / WEIGHTS).open("rb") as weights:
        digest = hashlib.file_digest(weights, "sha256").hexdigest()
    return ModelCard(
        weights_sha256=digest,
        tokenizer_sha256=_tokenizer_digest(folder),
        dimensions=config["hidden_size"],
        max_tokens=min(positions, MAX_TOKENS, limits.get("max_seq_length") or positions),
        is_reranker=is_reranker,
        is_modernbert=is_modernbert,
        pooling=_pooling(_read_json(folder / "1_Pooling/config.json", {})),
        lower_case=bool(limits.get("do_lower_case")),
        query_prefix=prompts.get("query") or None,
        passage_prefix=prompts.get("document") or prompts.get("passage") or None,
    )


def tokenizer_recipe(folder: Path) -> dict[str, Any]:
    """Publishers write XLM-R's tokenizer in two ways. In one form, models can share a copy."""
    recipe: dict[str, Any] = _read_json(folder / TOKENIZER, {})
    steps = (recipe.get("normalizer") or {}).get("normalizers", [])
    if steps[1:] == [_ONE_SPACE] and (recipe.get("pre_tokenizer") or {}).get("type") == "Metaspace":
        cuts = [{"type": "WhitespaceSplit"}, recipe["pre_tokenizer"]]
        recipe["normalizer"] = steps[0]
        recipe["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": cuts}
        for token in recipe["added_tokens"]:
            token["normalized"] &= not token["special"]
    return recipe | {"truncation": None, "padding": None}  # The encoder sets these itself.


def _tokenizer_digest(folder: Path) -> str:
    text = json.dumps(tokenizer_recipe(folder), sort_keys=True)
    return hashlib.sha256(text.encode("ascii")).hexdigest()


def _pooling(config: dict[str, Any]) -> str:
    flag = "pooling_mode_"
    chosen = [key.removeprefix(flag) for key, on in config.items() if key.startswith(flag) and on]
    mode = config.get("pooling_mode") or "+".join(_POOLING_FLAGS.get(c, c) for c in chosen)
    if mode and mode not in _POOLING_FLAGS.values():
        raise ValueError(f"it pools by {mode}, not by mean, CLS or max")
    return str(mode)


def _read_json(path: Path, default: Any) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else default
