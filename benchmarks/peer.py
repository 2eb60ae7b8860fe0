"""Haystack's hybrid search with reranking, as speed.py runs it in an environment of its own.

python peer.py ingest|ask WORK_FOLDER HOW_MANY int8|float32
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from haystack import Document
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers import in_memory
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders import sentence_transformers as embedders
from haystack_integrations.components.rankers import sentence_transformers as rankers

CANDIDATES = 20


def as_asked(model: torch.nn.Module) -> None:
    model.float()  # Some are published in 16 bits.
    if sys.argv[4] == "int8":
        torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)


def ingest(work: Path, job: dict[str, Any], count: int) -> None:
    embedder = embedders.SentenceTransformersDocumentEmbedder(
        model=job["embedder"], progress_bar=False
    )
    embedder.warm_up()
    as_asked(embedder.embedding_backend.model)
    documents = [
        Document(id=str(n), content=text) for n, text in enumerate(job["passages"][:count])
    ]
    store = InMemoryDocumentStore(embedding_similarity_function="cosine")
    store.write_documents(embedder.run(documents)["documents"])
    store.save_to_disk(str(work / "peer.json"))


def ask(work: Path, job: dict[str, Any], count: int) -> None:
    store = InMemoryDocumentStore.load_from_disk(str(work / "peer.json"))
    embedder = embedders.SentenceTransformersTextEmbedder(model=job["embedder"], progress_bar=False)
    ranker = rankers.SentenceTransformersSimilarityRanker(model=job["reranker"], top_k=5)
    embedder.warm_up()
    as_asked(embedder.embedding_backend.model)
    ranker.warm_up()
    as_asked(ranker._cross_encoder)
    by_words = in_memory.InMemoryBM25Retriever(store, top_k=CANDIDATES)
    by_meaning = in_memory.InMemoryEmbeddingRetriever(store, top_k=CANDIDATES)
    joiner = DocumentJoiner(join_mode="reciprocal_rank_fusion", top_k=CANDIDATES)
    for question in job["questions"][:count]:
        began = time.perf_counter()
        rankings = by_words.run(question), by_meaning.run(embedder.run(question)["embedding"])
        candidates = joiner.run([ranking["documents"] for ranking in rankings])["documents"]
        best = [
            int(each.id) for each in ranker.run(query=question, documents=candidates)["documents"]
        ]
        print(json.dumps({"seconds": time.perf_counter() - began, "best": best}))


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    described = json.loads((folder / "job.json").read_bytes())
    (ingest if sys.argv[1] == "ingest" else ask)(folder, described, int(sys.argv[3]))
