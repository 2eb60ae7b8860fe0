"""Run ModernBERT on ONNX Runtime, as CTranslate2 lacks it. The usual export needs PyTorch."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewise.core.errors import ModelError
from citewise.core.settings import FAST_EMBEDDER

Vectors = NDArray[np.float32]

# Its attention takes memory by the square of the length, and no passage comes near this.
MAX_TOKENS = 2048

_GRAPH, _WEIGHTS = "layers.onnx", "layers.bin"
_WORDS, _WORD_SCALES = "words.npy", "word_scales.npy"
_MICROSOFT = "com.microsoft"
_ROWS_AT_ONCE = 16_384
_NEARLY_ZERO = 1e-12
# With all 8 bits, sums overflow on processors that have no VNNI instructions.
_LARGEST_WEIGHT = 63


class ModernBert:
    """Reads one text at a time, so a vector never depends on the texts around it."""

    def __init__(self, folder: Path) -> None:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            folder / _GRAPH, options, providers=["CPUExecutionProvider"]
        )
        # Two thirds of the model is its vocabulary. Mapped, only the words in use take memory.
        self._words = np.load(folder / _WORDS, mmap_mode="r")
        self._scales = np.load(folder / _WORD_SCALES)

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _GRAPH).exists()

    def forward(self, ids: list[int]) -> Vectors:
        positions = np.arange(len(ids), dtype=np.float32)
        given = {
            "words": (self._words[ids] * self._scales[ids])[None],
            "distances": np.abs(positions[:, None] - positions)[None, None],
        }
        states: Vectors = self._session.run(None, given)[0][0]
        return states


def _runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read on import.
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        cure = "Run `pip install --force-reinstall onnxruntime`"
        if os.name == "nt":
            cure = "Install the latest Microsoft Visual C++ Redistributable"
        raise ModelError(
            f"ONNX Runtime, which runs the embedder, cannot be loaded: {error}. {cure}, or set "
            f"CITEWISE_EMBEDDER={FAST_EMBEDDER} for new collections."
        ) from error
    return onnxruntime


def save(config: dict[str, Any], weights: Mapping[str, Vectors], target: Path) -> None:
    import onnx

    if config["hidden_activation"] not in ("gelu", "silu"):
        raise ValueError(f"it uses the {config['hidden_activation']} activation")
    if any(config.get(f"{part}_bias") for part in ("attention", "mlp", "norm")):
        raise ValueError("its layers have biases")
    table = weights["embeddings.tok_embeddings.weight"]
    parts = [
        _rounded(table[at : at + _ROWS_AT_ONCE], 127) for at in range(0, len(table), _ROWS_AT_ONCE)
    ]
    np.save(target / _WORDS, np.concatenate([numbers for numbers, _ in parts]))
    np.save(target / _WORD_SCALES, np.concatenate([scales for _, scales in parts]))
    model = _Graph(config, weights).model()
    onnx.save(model, target / _GRAPH, save_as_external_data=True, location=_WEIGHTS)
    # onnx lets only its writer read the weights, but a container builds and runs as two users.
    shutil.copymode(target / _GRAPH, target / _WEIGHTS)


def _rounded(matrix: Vectors, largest: int) -> tuple[NDArray[np.int8], Vectors]:
    """Small integers, and the scale of each row."""
    matrix = matrix.astype(np.float32)
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), _NEARLY_ZERO) / largest
    return np.rint(matrix / scales).astype(np.int8), scales


def _theta(config: dict[str, Any], is_local: bool) -> float:
    """transformers 5 saves this, and the kind of each layer, under other names than 4 does."""
    kind, name = ("sliding_attention", "local") if is_local else ("full_attention", "global")
    parameters = config.get("rope_parameters")
    return float(parameters[kind]["rope_theta"] if parameters else config[f"{name}_rope_theta"])


def _is_local(config: dict[str, Any], layer: int) -> bool:
    if kinds := config.get("layer_types"):
        return bool(kinds[layer] == "sliding_attention")
    return bool(layer % config["global_attn_every_n_layers"])


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: dict[str, Any], weights: Mapping[str, Vectors]) -> None:
        import onnx

        self._onnx, self._config, self._weights = onnx, config, weights
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> Any:
        config, helper = self._config, self._onnx.helper
        reach = self._constant(np.float32(config["local_attention"] // 2))
        is_far = self._node("Greater", "distances", reach)
        window = self._node("Where", is_far, *map(self._constant, np.array([-1e9, 0], np.float32)))
        local, overall = (self._rotations(_theta(config, is_local)) for is_local in (True, False))
        state = self._norm("words", "embeddings.norm")
        for index in range(config["num_hidden_layers"]):
            layer, is_local = f"layers.{index}", _is_local(config, index)
            normed = self._norm(state, f"{layer}.attn_norm") if index else state
            sight = (local, window) if is_local else (overall, "")
            state = self._node("Add", state, self._attention(normed, f"{layer}.attn", *sight))
            normed = self._norm(state, f"{layer}.mlp_norm")
            state = self._node("Add", state, self._feed_forward(normed, f"{layer}.mlp"))
        last = self._norm(state, "final_norm")
        given = [
            helper.make_tensor_value_info(name, self._onnx.TensorProto.FLOAT, shape)
            for name, shape in (
                ("words", [1, "tokens", config["hidden_size"]]),
                ("distances", [1, 1, "tokens", "tokens"]),
                (last, [1, "tokens", config["hidden_size"]]),
            )
        ]
        graph = helper.make_graph(self._nodes, "modernbert", given[:2], given[2:], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)

    def _attention(self, state: str, name: str, rotations: list[str], window: str) -> str:
        query, key, value = self._split(self._linear(state, f"{name}.Wqkv"), 3)
        query, key = (
            self._node("RotaryEmbedding", each, *rotations, domain=_MICROSOFT)
            for each in (query, key)
        )
        inputs, heads = (query, key, value, "", "", window), self._config["num_attention_heads"]
        mixed = self._node("MultiHeadAttention", *inputs, domain=_MICROSOFT, num_heads=heads)
        return self._linear(mixed, f"{name}.Wo")

    def _feed_forward(self, state: str, name: str) -> str:
        signal, gate = self._split(self._linear(state, f"{name}.Wi"), 2)
        if self._config["hidden_activation"] == "gelu":
            signal = self._node("Gelu", signal)
        else:
            signal = self._node("Mul", signal, self._node("Sigmoid", signal))
        return self._linear(self._node("Mul", signal, gate), f"{name}.Wo")

    def _rotations(self, theta: float) -> list[str]:
        """The first position, and each position's cosines and sines."""
        size = self._config["hidden_size"] // self._config["num_attention_heads"]
        angles = np.outer(np.arange(MAX_TOKENS), theta ** (-np.arange(0, size, 2) / size))
        waves = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
        return [self._constant(each) for each in (np.zeros(1, np.int64), *waves)]

    def _linear(self, state: str, name: str) -> str:
        """In integers. Each token is scaled by itself, or one outlier would blur all the others."""
        numbers, scales = _rounded(self._weights[f"{name}.weight"], _LARGEST_WEIGHT)
        peak = self._node("ReduceMax", self._node("Abs", state), self._constant([np.int64(-1)]))
        peak = self._node("Max", peak, self._constant(np.float32(_NEARLY_ZERO)))
        inputs = self._node("Div", state, peak), *map(self._constant, (numbers.T, scales[:, 0]))
        return self._node(
            "Mul", self._node("DynamicQuantizeMatMul", *inputs, domain=_MICROSOFT), peak
        )

    def _norm(self, state: str, name: str) -> str:
        scale = self._constant(self._weights[f"{name}.weight"].astype(np.float32))
        return self._node("LayerNormalization", state, scale, epsilon=self._config["norm_eps"])

    def _split(self, state: str, count: int) -> list[str]:
        names = [f"{state}.{index}" for index in range(count)]
        make = self._onnx.helper.make_node
        self._nodes.append(make("Split", [state], names, axis=-1, num_outputs=count))
        return names

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, inputs, [name], **attributes))
        return name

    def _constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(np.asarray(values), name))
        return name
