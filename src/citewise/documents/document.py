"""What every reader returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Block:
    """A paragraph, list, table or listing."""

    text: str
    page: int | None = None


@dataclass(frozen=True)
class Document:
    parts: list[Heading | Block]
    title: str = ""
    warnings: list[str] = field(default_factory=list)
