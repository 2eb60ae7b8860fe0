"""Convert a publisher's weights to 8 bits. The engines' own converters need PyTorch."""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - It gives NumPy the bfloat16 type.
import numpy as np
import safetensors.numpy
from ctranslate2.specs import common_spec, transformer_spec
from numpy.typing import NDArray

from citewise.models import checkpoint, modernbert, tokenizing
from citewise.models.checkpoint import ModelCard

Weights = dict[str, NDArray[np.float32]]

_ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}


def convert(source: Path, target: Path) -> ModelCard:
    card = checkpoint.describe(source)
    config = checkpoint.read_config(source)
    weights = load_weights(source / checkpoint.WEIGHTS)
    if card.is_modernbert:
        modernbert.save(config, weights, target)
    else:
        weights = {name: values.astype(np.float32, copy=False) for name, values in weights.items()}
        if card.is_reranker:
            _save_head(weights, target / checkpoint.HEAD)
        _save_for_ctranslate2(config, weights, target)
    recipe = json.dumps(checkpoint.tokenizer_recipe(source), ensure_ascii=False)
    (target / checkpoint.TOKENIZER).write_text(recipe, encoding="utf-8")
    tokenizing.save_pieces(target)
    return card


def load_weights(path: Path) -> Weights:
    """In the number type that the file has."""
    try:
        tensors = safetensors.numpy.load_file(path)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path.name} is damaged ({error})") from error
    weights: Weights = {}
    for name, values in tensors.items():
        plain = name.removeprefix("bert.").removeprefix("roberta.")
        weights[plain.replace(".gamma", ".weight").replace(".beta", ".bias")] = values
    return weights


def _save_for_ctranslate2(config: dict[str, Any], weights: Weights, target: Path) -> None:
    spec = transformer_spec.TransformerEncoderModelSpec(_encoder(config, weights))
    # Inputs arrive as ids, so the vocabulary only has to be the right length.
    spec.register_vocabulary([str(index) for index in range(spec.get_vocabulary_size())])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _encoder(config: dict[str, Any], weights: Weights) -> Any:
    if config["hidden_act"] not in _ACTIVATIONS:
        raise ValueError(f"it uses the {config['hidden_act']} activation")
    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )

    def fill_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def fill_norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.LayerNorm.weight"]
        spec.beta = weights[f"{name}.LayerNorm.bias"]

    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[checkpoint.first_position(config) :]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        attention = layer.self_attention
        projections = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        fill_linear(attention.linear[0], *projections)
        fill_linear(attention.linear[1], f"{at}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{at}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output")
    return encoder


def _save_head(weights: Weights, path: Path) -> None:
    """Both families score a pair as dense, tanh, dense on the first token, under other names."""
    is_xlm_r = "classifier.dense.weight" in weights
    hidden = "classifier.dense" if is_xlm_r else "pooler.dense"
    output = "classifier.out_proj" if is_xlm_r else "classifier"
    if len(weights[f"{output}.bias"]) != 1:
        raise ValueError("it is a classifier with several labels, not a reranker")
    np.savez(
        path,
        hidden_weight=weights[f"{hidden}.weight"],
        hidden_bias=weights[f"{hidden}.bias"],
        output_weight=weights[f"{output}.weight"],
        output_bias=weights[f"{output}.bias"],
    )
