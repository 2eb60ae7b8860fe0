"""What a caller may change for one run. Never an address, a key or a path."""

from pydantic import BaseModel, Field


class Context(BaseModel):
    max_retries: int = Field(
        default=3,
        ge=0,
        le=10,
        description="How many times a search with weak evidence is rewritten and tried again.",
    )
    score_threshold: float = Field(
        default=0.6,
        ge=0,
        le=1,
        description="The retrieval score needed to answer. Raise it to refuse more often.",
    )
    top_k: int = Field(
        default=5,
        ge=1,
        le=50,
        description="How many passages are kept as evidence and returned.",
    )
