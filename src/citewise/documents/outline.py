"""A document's sections: which headings stand over each part, and where each section ends."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from citewise.documents.document import Block, Figure, Heading, Part, Table
from citewise.language.labels import article_of, opening_label, opens_an_entry
from citewise.language.sizes import display_width

_SHORTEST_STATEMENT = 20
_WIDEST_HEADING = 60
_UNMARKED_LEVELS = {"chapter": 10, "section": 11}  # Below any heading that the file marks.
# Markdown and Word have no boxes, so authors head them with one of these.
_BOX_TITLES = frozenset(
    "note tip hint warning caution important 注 注意 提示 警告 小心 重要 备注".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]
    parts: list[Block | Table]
    anchor: str


def sections(parts: list[Part]) -> Iterator[Section]:
    """A heading starts a section. So does a numbered article, or a question with its answer."""
    above: list[Heading] = []
    content: list[Block | Table] = []
    for part in [*_with_statements_kept(list(_with_true_headings(parts))), Heading("", 0)]:
        starts = isinstance(part, Heading) or (
            isinstance(part, Block) and opens_an_entry(part.text)
        )
        if starts and content:
            anchor = next((heading.anchor for heading in reversed(above) if heading.anchor), "")
            article = article_of(content[0].text) if isinstance(content[0], Block) else ""
            names = (name for name in (*(each.text for each in above), article) if name)
            yield Section(tuple(names), content, anchor)
            content = []
        if isinstance(part, Heading):
            above = [*(heading for heading in above if heading.level < part.level), part]
        else:
            content.append(part)


def _with_true_headings(parts: list[Part]) -> Iterator[Part]:
    """A box belongs to its section, and a short line such as 第二章 总则 heads one."""
    box = ""
    for before, part in pairwise([None, *parts]):
        if isinstance(part, Heading) and _is_box_title(part) and isinstance(before, Block | Table):
            box = f"{part.text.rstrip(':：')}:\n"
        elif isinstance(part, Block):
            yield from map(_as_heading, _entries(replace(part, text=box + part.text)))
            box = ""
        elif part is not None:
            yield part
            box = ""


def _is_box_title(heading: Heading) -> bool:
    return heading.text.rstrip(":：").casefold() in _BOX_TITLES


def _entries(block: Block) -> list[Block]:
    """Plain text often has one article on each line, with no blank lines between."""
    groups: list[list[str]] = []
    for line in block.text.split("\n") if "```" not in block.text else [block.text]:
        if not groups or opens_an_entry(line) or _unmarked_level(line):
            groups.append([])
        groups[-1].append(line)
    if len(groups) == 1 or isinstance(block, Figure):
        return [block]
    return [replace(block, text="\n".join(lines)) for lines in groups]


def _as_heading(block: Block) -> Block | Heading:
    level = None if isinstance(block, Figure) else _unmarked_level(block.text)
    return Heading(block.text.strip(), level) if level else block


def _unmarked_level(text: str) -> int | None:
    short = display_width(text[: 2 * _WIDEST_HEADING]) <= _WIDEST_HEADING and "\n" not in text
    if not short or not text[:1].isalpha() or any(mark in text for mark in "。，；,;…"):
        return None
    label = None if text.rstrip().endswith((".", ":", "：")) else opening_label(text)
    is_sentence = any(word.islower() for word in text.split()[2:3])
    return _UNMARKED_LEVELS.get(label.kind) if label and not is_sentence else None


def _with_statements_kept(parts: list[Part]) -> list[Part]:
    """A heading with nothing under it would be lost, so it becomes text."""
    kept: list[Part] = []
    page = None
    for part, following in pairwise([*parts, Heading("", 0)]):
        is_alone = (
            isinstance(part, Heading)
            and isinstance(following, Heading)
            and following.level <= part.level
        )
        page = part.page if isinstance(part, Block) else page
        if not isinstance(part, Heading) or not is_alone or not part.text:
            kept.append(part)
        elif kept and isinstance(kept[-1], Block) and _is_a_statement(part.text):
            kept.append(Block(part.text, page))
        else:
            kept += [replace(part, text=""), Block(part.text, page)]
    return kept


def _is_a_statement(text: str) -> bool:
    return display_width(text) >= _SHORTEST_STATEMENT or opening_label(text) is not None
