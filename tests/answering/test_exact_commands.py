"""A listing reaches every destination character for character."""

import html
import json
import random

import docx
import pytest
from markdown_it import MarkdownIt

from citewise.answering.citations import without_markers
from citewise.answering.markdown import with_footer
from citewise.cli import rendering
from tests.support.fakes import STRONG, asking
from tests.support.office import saved

PIECES = [
    "[0]",
    "[12]",
    " | ",
    "\t",
    "`",
    "```",
    "<a>",
    "&amp;",
    "&&",
    "读数",
    "  ",
    "*x*",
    "\\",
    "'",
    "_y_",
    "# ",
]


def listing(seed):
    chance = random.Random(seed)
    lines = (
        "".join(chance.choices(PIECES, k=chance.randint(1, 25)))
        for _ in range(chance.randint(1, 4))
    )
    return "\n".join(
        f"{' ' * chance.choice([0, 0, 2]) if n else ''}run{seed} {line};"
        for n, line in enumerate(lines)
    )


def word(code):
    document = docx.Document()
    document.add_paragraph("Type this:")
    for line in code.split("\n"):
        document.add_paragraph().add_run(line).font.name = "Consolas"
    return saved(document)


WRITERS = {
    "md": lambda code: f"Type this:\n\n~~~\n{code}\n~~~\n",
    "markdown": lambda code: "Type this:\n\n    " + code.replace("\n", "\n    "),
    "txt": lambda code: "Type this:\n\n    " + code.replace("\n", "\n    "),
    "html": lambda code: f"<meta charset=utf-8><p>Type this:</p><pre>{html.escape(code)}</pre>",
    "sh": lambda code: code,
    "docx": word,
}
CASES = list(enumerate([*WRITERS] * 5, start=100))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "docs").mkdir()
    for seed, kind in CASES:
        content = WRITERS[kind](listing(seed))
        (folder / "docs" / f"{seed}.{kind}").write_bytes(
            content if kind == "docx" else content.encode()
        )
    with asking(folder, {}) as ask:
        yield ask


@pytest.mark.parametrize(("seed", "kind"), CASES)
def test_a_generated_listing(ask, capsys, seed, kind):
    code = listing(seed)
    answer = ask(f"run{seed}", {f"run{seed}": STRONG}, context={"within": f"{seed}.{kind}"})
    assert code in answer.citations[0].quote
    # A chat program or an editor renders the Markdown.
    fences = [
        each.content for each in MarkdownIt().parse(with_footer(answer)) if each.type == "fence"
    ]
    assert fences == [f"{code}\n"]
    rendering.show_answer(answer)
    assert code in capsys.readouterr().out
    rendering.show_json(answer.model_dump())
    assert code in json.loads(capsys.readouterr().out)["answer"]


def test_an_index_in_a_sentence_is_escaped_and_a_reference_is_no_marker():
    written = without_markers("Read argv[1], as in [2].")
    assert "[1]" not in written
    assert MarkdownIt().renderInline(written) == "Read argv[1], as in ［2］."


@pytest.mark.parametrize(
    ("line", "is_command"),
    [
        ("cut -d, -f2 fees.csv | sort", True),
        ("print(rows[3])", True),
        ("the fee - if any - is paid in May", False),
    ],
)
def test_a_command_that_stands_alone_in_plain_text_is_a_listing(tmp_path, line, is_command):
    with asking(tmp_path, {"a.txt": f"Fees are listed so.\n\n{line}"}) as ask:
        assert (
            f"```\n{line}\n```" in ask("How are fees listed?", {"Fees": STRONG}).answer
        ) == is_command
