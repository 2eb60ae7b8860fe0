import shutil

import ctranslate2
import numpy as np
import pytest

from citewise import Settings
from citewise.core.errors import ModelError, SettingsError
from citewise.core.progress import LoggedProgress
from citewise.core.settings import DEFAULT_EMBEDDER, DEFAULT_RERANKER, FAST_EMBEDDER
from citewise.models.embedder import LocalEmbedder
from citewise.models.encoder import Encoder
from citewise.models.reranker import LocalReranker
from tests.support.tiny_model import write_tiny_model


@pytest.fixture
def embedder_of(tmp_path):
    def make(folder, **settings):
        chosen = Settings(embedder=str(folder), cache=tmp_path / "cache", **settings)
        return LocalEmbedder(chosen, LoggedProgress())

    return make


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True}, lambda tokens: tokens[0]),
        ({"pooling_mode_max_tokens": True}, lambda tokens: tokens.max(0)),
        ({"pooling_mode": "mean"}, lambda tokens: tokens.mean(0)),
    ],
)
def test_a_folder_is_pooled_as_it_says(tmp_path, embedder_of, config, pool):
    folder = write_tiny_model(tmp_path / "model", **{"1_Pooling/config.json": config})
    [(_, tokens)] = Encoder(
        str(folder), Settings(cache=tmp_path / "cache"), LoggedProgress()
    ).encode(["red blue"])
    expected = pool(tokens) / np.linalg.norm(pool(tokens))
    assert embedder_of(folder).embed_query("red blue") == pytest.approx(expected, abs=1e-5)


def test_declared_prefixes_are_used_and_can_be_overridden(tmp_path, embedder_of):
    prompts = {
        "config_sentence_transformers.json": {"prompts": {"query": "ask ", "document": "doc "}}
    }
    declared = write_tiny_model(tmp_path / "declared", **prompts)
    bare = embedder_of(write_tiny_model(tmp_path / "bare"))
    assert embedder_of(declared).embed_query("red") == bare.embed_query("ask red")
    assert embedder_of(declared).embed_documents(["red"]) == bare.embed_documents(["doc red"])
    assert embedder_of(declared, query_prefix="blue ").prefixes == ("blue ", "doc ")


def test_identity_follows_the_weights_not_the_name(tmp_path, embedder_of):
    original = write_tiny_model(tmp_path / "original")
    fingerprint = embedder_of(original).fingerprint
    copy = shutil.copytree(original, tmp_path / "copy")
    assert embedder_of(copy).fingerprint == fingerprint
    assert embedder_of(copy, query_prefix="ask ").fingerprint != fingerprint
    assert embedder_of(write_tiny_model(original, seed=1)).fingerprint != fingerprint


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"config.json": {"model_type": "mpnet"}}, "of type mpnet"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "a Dense module"),
        ({"1_Pooling/config.json": {"pooling_mode_lasttoken": True}}, "pools by lasttoken"),
    ],
)
def test_a_model_that_would_give_wrong_vectors_is_refused(tmp_path, embedder_of, files, reason):
    with pytest.raises(ModelError, match=reason):
        embedder_of(write_tiny_model(tmp_path / "model", **files)).embed_query("red")


def test_a_folder_without_weights_names_what_it_lacks(tmp_path, embedder_of):
    (write_tiny_model(tmp_path / "model") / "model.safetensors").unlink()
    with pytest.raises(ModelError, match=r"lacks model\.safetensors"):
        embedder_of(tmp_path / "model").embed_query("red")


def test_swapped_models_are_refused():
    swapped = Settings(embedder=DEFAULT_RERANKER, reranker=DEFAULT_EMBEDDER)
    with pytest.raises(ModelError, match="is a reranker"):
        _ = LocalEmbedder(swapped, LoggedProgress()).fingerprint
    with pytest.raises(ModelError, match="not a reranker"):
        LocalReranker(swapped, LoggedProgress()).logits("a", ["b"])


@pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="this machine has a GPU")
def test_a_gpu_that_is_not_there_is_named():
    with pytest.raises(ModelError, match=r"no NVIDIA GPU.*unset CITEWISE_DEVICE"):
        LocalEmbedder(Settings(device="cuda", embedder=FAST_EMBEDDER), print).embed_query("kettle")


def test_the_fast_embedder_and_the_reranker_share_one_tokenizer():
    names = FAST_EMBEDDER, DEFAULT_RERANKER
    cards = [Encoder(name, Settings(), LoggedProgress()).card for name in names]
    assert cards[0].tokenizer_sha256 == cards[1].tokenizer_sha256


def test_a_folder_that_does_not_say_how_to_pool_is_refused_until_the_user_does(tmp_path):
    folder = write_tiny_model(tmp_path / "tiny")
    (folder / "1_Pooling/config.json").unlink()
    with pytest.raises(SettingsError, match="CITEWISE_POOLING"):
        LocalEmbedder(Settings(embedder=str(folder)), print).embed_query("red")
    assert LocalEmbedder(Settings(embedder=str(folder), pooling="cls"), print).embed_query("red")
