import random

import pytest

from tests.support.fakes import asking

WORDS = [
    "pump",
    "Pump",
    "a.b(c)",
    "水泵",
    "阀门，",
    "valve.",
    "x_1",
    "50%",
    "“hi”",
    "\n\n",
    "seal.",
    "。",
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    chance = random.Random(3)
    files = {
        f"{n}.txt": " ".join(chance.choices(WORDS, k=500)).replace(" \n\n ", "\n\n")
        for n in range(3)
    }
    files["main.py"] = "import os\n\n\ndef run():\n    pass\n    raise Stalled\n"
    with asking(tmp_path_factory.mktemp("exact"), files) as ask:
        yield ask


@pytest.mark.parametrize("seed", range(25))
def test_it_agrees_with_a_plain_search_of_the_stored_text(ask, seed):
    scope, chance = ask.library.scope(), random.Random(seed)
    stored = {entry.source: scope.passages_of(entry.version) for entry in scope.documents()}
    first, second = stored["0.txt"][(at := chance.randrange(len(stored["0.txt"]) - 1)) : at + 2]
    start = chance.randrange(len(first.text) // 2)
    # One that crosses two passages, or one inside a passage.
    text = (
        first.text[-5:] + second.joint + second.text[:5]
        if seed % 2
        else first.text[start : start + 9].strip()
    )
    expected = set()
    for source, passages in stored.items():
        whole, offset = "".join(each.joint + each.text for each in passages), 0
        for each in passages:
            offset += len(each.joint)
            if any(
                whole.startswith(text.lstrip(), n) and text in whole[max(0, n - 5) : n + len(text)]
                for n in range(offset, offset + len(each.text))
            ):
                expected.add((source, each.position))
            offset += len(each.text)
    found, skip = [], 0
    while skip is not None:
        page = ask.client.search_exact(text, 4, skip=skip)
        found, skip = found + page.passages, page.next_skip
    assert {(each.source, each.position) for each in found} == expected != set()
    assert (page.total, all(text.strip() in each.text for each in found)) == (len(found), True)


def test_a_match_in_code_has_its_line(ask):
    assert [each.place for each in ask.client.search_exact("raise Stalled").passages] == [
        "main.py, line 6"
    ]
