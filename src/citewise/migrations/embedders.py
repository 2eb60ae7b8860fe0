"""A collection keeps the embedder that an earlier release chose for it, until it is rebuilt."""

import re
from pathlib import Path

from citewise.core.settings import DEFAULT_EMBEDDER, Settings

FORMER_DEFAULTS = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "ibm-granite/granite-embedding-107m-multilingual",
)
# The families to which 0.2 gave prefixes. 0.1 gave none to a model on a server.
_PREFIXES = {
    r"\be5-(?:small|base|large)": ("query: ", "passage: "),
    r"\bbge-\w+-en\b": ("Represent this sentence for searching relevant passages: ", ""),
    r"\bbge-\w+-zh\b": ("为这个句子生成表示以用于检索相关文章：", ""),
}


def legacy_settings(settings: Settings, stamped: str) -> list[Settings]:
    """What these settings may have meant to the release that embedded with `stamped`."""
    was_the_default = settings.embedder == DEFAULT_EMBEDDER and stamped in FORMER_DEFAULTS
    if stamped != settings.embedder and not was_the_default:
        return []
    name = "/".join(Path(stamped).parts[-3:]).lower().replace("_", " ")
    family = [pair for pattern, pair in _PREFIXES.items() if re.search(pattern, name)]
    return [
        settings.model_copy(
            update={
                "embedder": stamped,
                "pooling": "mean",  # For a folder that does not say.
                "query_prefix": settings.query_prefix or query,
                "passage_prefix": settings.passage_prefix or passage,
            }
        )
        for query, passage in [(None, None), *family[:1], ("", "")]
    ]
