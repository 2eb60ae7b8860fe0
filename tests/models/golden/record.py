"""Record the reference implementation's outputs in values.json.

Run it in an environment of its own, since it needs PyTorch:

    pip install sentence-transformers && python tests/models/golden/record.py
"""

import json
from importlib.metadata import version
from pathlib import Path

from sentence_transformers import CrossEncoder, SentenceTransformer

TEXTS = [
    "The warranty lasts 24 months from the date of delivery.",
    "北京、上海和深圳的住宿标准为每晚六百五十元。",
    "Set max_retries to 4 ＰＰＲ－９０８７ café\nsecond line",
    "A text past the window is cut where the reference cuts it. " * 60,
]
PAIRS = [
    ("How long is the warranty?", TEXTS[0]),
    ("How long is the warranty?", "The housing is recycled aluminium."),
    ("上海的住宿标准是多少？", TEXTS[1]),
    ("保修期有多长？", TEXTS[0]),
    ("Where is the text cut?", TEXTS[3]),
]
EMBEDDERS = {
    "ibm-granite/granite-embedding-311m-multilingual-r2": ("", ""),
    "ibm-granite/granite-embedding-107m-multilingual": ("", ""),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": ("", ""),
    "intfloat/e5-small-v2": ("query: ", "passage: "),
}
RERANKERS = ["cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "cross-encoder/ms-marco-MiniLM-L6-v2"]


def rounded(values):
    return [round(float(value), 4) for value in values]


def vectors(name, query_prefix, passage_prefix):
    texts = [query_prefix + TEXTS[0], *(passage_prefix + text for text in TEXTS)]
    query, *passages = SentenceTransformer(name).encode(texts, normalize_embeddings=True)
    return {"query": rounded(query), "passages": [rounded(vector) for vector in passages]}


def logits(name):
    return rounded(CrossEncoder(name).predict(PAIRS, activation_fn=lambda logit: logit))


if __name__ == "__main__":
    values = {
        "reference": f"sentence-transformers {version('sentence-transformers')}",
        "texts": TEXTS,
        "pairs": PAIRS,
        "embedders": {name: vectors(name, *prefixes) for name, prefixes in EMBEDDERS.items()},
        "rerankers": {name: logits(name) for name in RERANKERS},
    }
    text = json.dumps(values, ensure_ascii=False)
    Path(__file__).with_name("values.json").write_text(text + "\n", encoding="utf-8")
