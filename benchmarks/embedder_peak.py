"""The default embedder's rate of 8-bit arithmetic, against the best that this processor reaches.

python benchmarks/embedder_peak.py
"""

import math
import timeit
from collections.abc import Callable

import numpy as np
import onnx
from onnx import helper, numpy_helper

from citewise import Settings
from citewise.core.progress import LoggedProgress
from citewise.models.encoder import Encoder
from citewise.models.modernbert import ModernBert

TOKENS = 110  # About a passage's.
SHAPES = [(256, 512, 256), (512, 768, 768), (1024, 1024, 1024)]


def fastest(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=25))


def bare_rate(rows: int, inner: int, columns: int) -> float:
    """Multiplications a second in one product of 8-bit matrices, on one core."""
    import onnxruntime  # After the embedder has switched its telemetry off.

    weights = numpy_helper.from_array(np.ones((inner, columns), np.int8), "b")
    given = helper.make_tensor_value_info("a", onnx.TensorProto.UINT8, [rows, inner])
    made = helper.make_tensor_value_info("c", onnx.TensorProto.INT32, [rows, columns])
    node = helper.make_node("MatMulInteger", ["a", "b"], ["c"])
    graph = helper.make_graph([node], "product", [given], [made], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    matrix = np.ones((rows, inner), np.uint8)
    return rows * inner * columns / fastest(lambda: session.run(None, {"a": matrix}))


def embedder_rate() -> float:
    settings = Settings()
    folder = Encoder(settings.embedder, settings, LoggedProgress()).folder
    constants = onnx.load(folder / "layers.onnx", load_external_data=False).graph.initializer
    weights = sum(math.prod(c.dims) for c in constants if c.data_type == onnx.TensorProto.INT8)
    model = ModernBert(folder)
    return TOKENS * weights / fastest(lambda: model.forward(list(range(1000, 1000 + TOKENS))))


def main() -> None:
    ours, peak = embedder_rate(), max(bare_rate(*shape) for shape in SHAPES)
    print("| Billion multiplications a second, on one core | The embedder | The peak | Ratio |")
    print(f"| | {ours / 1e9:.0f} | {peak / 1e9:.0f} | {ours / peak:.2f} |")


if __name__ == "__main__":
    main()
