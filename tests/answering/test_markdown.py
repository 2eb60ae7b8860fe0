import pytest

from citewise.agent.tools.web import as_passages
from citewise.answering.citations import Quote
from citewise.answering.markdown import write_answer
from citewise.documents.markup import typed

TABLE = "| Part | Price |\n|---|---|\n| tip | 4 |\n| cap | 9 |"
LONG_LINE = "The spare fuse is kept in the small box under the seat, and it is"


def quoted(text, highlight="", heading="", source="a"):
    [passage] = as_passages("tool", source, "Title", "Any text.")
    headings = heading.split(" > ") if heading else []
    passage = passage.holding(typed(text), headings=headings)
    return Quote(passage=passage, text=passage.content.body.text, highlight=highlight)


def written(quote, **fields):
    return write_answer([quoted(quote, **fields)])[0]


@pytest.mark.parametrize(
    ("quote", "highlight", "expected"),
    [
        (f"{LONG_LINE}\nred. Use it once.", "", f"{LONG_LINE} red. Use it once. [1]"),
        ("Open it. Press Go. Wait.", "Press Go.", "Open it. **Press Go**. Wait. [1]"),
        ("先断电。再拔线。", "先断电。", "**先断电**。再拔线。 [1]"),
        ("Press Go.", "Press Go.", "Press Go. [1]"),
        ("Do:\n\n1. Open.\n2. Shut.", "2. Shut.", "Do:\n\n1. Open.\n2. **Shut**. [1]"),
        ("Fine. Run rm *.o now.", "Run rm *.o now.", "Fine. Run rm *.o now. [1]"),
        ("Run:\n\n```\nls  a[1]\n```", "", "Run:\n\n```\nls  a[1]\n```\n\n[1]"),
        ("Run:\n\n```\nls", "", "Run:\n\n```\nls\n```\n\n[1]"),
        (TABLE, "| tip | 4 |", f"{TABLE}\n\n[1]"),
        ("As shown in [2], use `argv[1]`.", "", "As shown in ［2］, use `argv[1]`. [1]"),
    ],
)
def test_a_quotation_keeps_its_shape_and_has_one_marker(quote, highlight, expected):
    assert written(quote, highlight=highlight) == expected


def test_the_nearest_heading_is_shown_unless_it_is_the_title():
    assert written("It is 4.", heading="Title > depth") == "### depth\n\nIt is 4. [1]"
    assert written("It is 4.", heading="Title") == "It is 4. [1]"


def test_two_long_commands_stay_on_two_lines():
    commands = "find /srv/spool -name old -mtime +30 -print -delete -depth\nrm -r /srv/spool/empty"
    assert written(commands) == f"{commands} [1]"


def test_each_quotation_stands_under_a_heading_that_says_whose_it_is():
    places = [("a", "Pump > Examples"), ("b", "Fan > Examples"), ("c", "Title")]
    quotes = [quoted("Run it.", heading=heading, source=source) for source, heading in places]
    lines = write_answer(quotes)[0].split("\n")
    headings = [line for line in lines if line.startswith("#")]
    assert headings == ["### Pump > Examples", "### Fan > Examples", "### Title"]


@pytest.mark.parametrize(
    ("titles", "names"), [(("Acme", "Borealis"), ("Acme", "Borealis")), (("Lease",) * 2, "ab")]
)
def test_a_heading_that_two_documents_share_names_each(titles, names):
    places = zip("ab", titles, strict=True)
    quotes = [quoted("It is.", heading=f"{t} > Governing law", source=s) for s, t in places]
    headings = [line for line in write_answer(quotes)[0].split("\n") if line.startswith("#")]
    assert headings == [f"### {name} > Governing law" for name in names]
