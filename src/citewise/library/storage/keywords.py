"""BM25 as the sparse embeddings that langchain-qdrant takes."""

from langchain_qdrant import SparseEmbeddings, SparseVector

from citewise.text.bm25 import term_counts, weights_of


class Bm25(SparseEmbeddings):
    def embed_documents(self, texts: list[str]) -> list[SparseVector]:
        return [SparseVector(indices=i, values=values) for i, values in weights_of(texts)]

    def embed_query(self, text: str) -> SparseVector:
        indices = sorted(term_counts(text))
        return SparseVector(indices=indices, values=[1.0] * len(indices))
