"""int8 outputs against those of sentence-transformers; golden/record.py records them."""

import json
from pathlib import Path

import numpy as np
import pytest

from citewise import Settings
from citewise.core.progress import LoggedProgress
from citewise.models.embedder import LocalEmbedder
from citewise.models.reranker import LocalReranker

GOLDEN = json.loads((Path(__file__).parent / "golden/values.json").read_bytes())


@pytest.mark.parametrize("name", GOLDEN["embedders"])
def test_vectors_match_the_reference(name):
    embedder = LocalEmbedder(Settings(embedder=name), LoggedProgress())
    expected = GOLDEN["embedders"][name]
    vectors = [embedder.embed_query(GOLDEN["texts"][0]), *embedder.embed_documents(GOLDEN["texts"])]
    cosines = np.sum(np.multiply(vectors, [expected["query"], *expected["passages"]]), axis=1)
    assert cosines.min() > 0.995


def test_e5_gets_its_prefixes():
    embedder = LocalEmbedder(Settings(embedder="intfloat/e5-small-v2"), LoggedProgress())
    assert embedder.prefixes == ("query: ", "passage: ")


@pytest.mark.parametrize("name", GOLDEN["rerankers"])
def test_logits_match_the_reference(name):
    reranker = LocalReranker(Settings(reranker=name), LoggedProgress())
    logits = [reranker._scores(question, [text])[0] for question, text in GOLDEN["pairs"]]
    assert logits == pytest.approx(GOLDEN["rerankers"][name], abs=0.35)


def test_a_score_does_not_depend_on_its_batch():
    one_by_one, together = (LocalReranker(Settings(), LoggedProgress()) for _ in range(2))
    alone = [one_by_one.logits("warranty?", [text])[0] for text in GOLDEN["texts"]]
    assert together.logits("warranty?", GOLDEN["texts"]) == pytest.approx(alone, abs=0.2)
