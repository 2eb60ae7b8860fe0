"""A model that cannot be loaded: the cause is named, and other accounts can read its files."""

import sys
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

from citewise.core.errors import ModelError
from citewise.models import cache, modernbert


def test_a_runtime_that_cannot_be_loaded_is_not_called_a_damaged_model(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelError, match=r"ONNX Runtime.* cannot be loaded") as raised:
        modernbert.ModernBert(tmp_path)
    assert "damaged" not in str(raised.value)


def test_a_lack_of_memory_is_not_called_a_damaged_model(tmp_path):
    message = str(cache.load_failure("a/b", tmp_path, RuntimeError("std::bad_alloc")))
    assert ("too little memory" in message, "damaged" in message) == (True, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_the_weights_are_as_readable_as_the_other_files(tmp_path, monkeypatch):
    layer = onnx.numpy_helper.from_array(np.ones((64, 64), np.float32), "layer")
    model = onnx.helper.make_model(onnx.helper.make_graph([], "tiny", [], [], [layer]))
    monkeypatch.setattr(modernbert, "_Graph", lambda *_: SimpleNamespace(model=lambda: model))
    words = {"embeddings.tok_embeddings.weight": np.ones((4, 4), np.float32)}
    modernbert.save({"hidden_activation": "gelu"}, words, tmp_path)
    modes = {file.name: file.stat().st_mode for file in tmp_path.iterdir()}
    assert set(modes.values()) == {modes["layers.bin"]}


def test_a_modernbert_folder_means_the_same_as_transformers_4_and_5_save_it():
    def graph(**config):
        config |= {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 3}
        config |= {"local_attention": 4, "norm_eps": 1e-5, "max_position_embeddings": 16}
        config |= {"hidden_activation": "gelu"}
        weights = defaultdict(lambda: np.ones((8, 8), np.float32))
        return modernbert._Graph(config, weights).model().SerializeToString()

    thetas = {"full_attention": {"rope_theta": 9e4}, "sliding_attention": {"rope_theta": 1e3}}
    kinds = ["full_attention", "sliding_attention", "full_attention"]
    newer, older = graph(rope_parameters=thetas, layer_types=kinds), {"global_rope_theta": 9e4}
    assert newer == graph(**older, local_rope_theta=1e3, global_attn_every_n_layers=2)
    assert newer != graph(**older, local_rope_theta=1e3, global_attn_every_n_layers=3)
    assert newer != graph(**older, local_rope_theta=1e4, global_attn_every_n_layers=2)
