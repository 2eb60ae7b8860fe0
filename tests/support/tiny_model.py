"""A one-layer BERT with seeded random weights, laid out as a publisher would."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH = 32
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "red", "green", "blue", "ask", "doc"]


def write_tiny_model(folder, seed=0, **extra_files):
    config = {
        "model_type": "bert",
        "hidden_size": WIDTH,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
        "max_position_embeddings": 4096,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: index for index, token in enumerate(VOCABULARY)},
        },
    }
    pooling = {"pooling_mode_mean_tokens": True}
    usual = {"config.json": config, "tokenizer.json": tokenizer, "1_Pooling/config.json": pooling}
    for name, content in (usual | extra_files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    random = np.random.default_rng(seed)
    weights = {name: random.normal(size=shape).astype("f4") for name, shape in _shapes().items()}
    save_file(weights, folder / "model.safetensors")
    return folder


def _shapes():
    layer = "encoder.layer.0"
    rows = {"word": len(VOCABULARY), "position": 4096, "token_type": 2}
    shapes = {f"embeddings.{kind}_embeddings.weight": (n, WIDTH) for kind, n in rows.items()}
    for norm in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{norm}.LayerNorm.weight": WIDTH, f"{norm}.LayerNorm.bias": WIDTH}
    attention = [f"attention.{part}" for part in ("self.query", "self.key", "self.value")]
    for linear in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{linear}.weight": (WIDTH, WIDTH), f"{layer}.{linear}.bias": WIDTH}
    return shapes
