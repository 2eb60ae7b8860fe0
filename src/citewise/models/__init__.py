"""The local embedder and reranker: download, conversion and inference."""
