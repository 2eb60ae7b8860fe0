"""Evidence is marked where it was cited."""

import docx
import pytest

from citewise.library.source_panel import Cited
from tests.support.fakes import STRONG, asking
from tests.support.office import saved
from tests.support.paths import write
from tests.support.pdfs import pdf, table

SAME = "The fine is 15 euros."


def opened(ask, citation, **changes):
    cited = Cited.model_validate(citation.model_dump() | changes)
    return ask.library.viewer.open(ask.library.store(), cited)


@pytest.mark.parametrize("is_stored_by_an_older_release", [False, True])
def test_the_same_sentence_in_two_sections(tmp_path, is_stored_by_an_older_release):
    document = docx.Document()
    for name in ("Books", "Films"):
        document.add_heading(name, 2)
        document.add_paragraph(SAME)
    with asking(tmp_path, {"rules.docx": saved(document)}) as ask:
        [citation] = ask("What is the fine for films?", {"Films": STRONG}).citations
        changes = {"position": None} if is_stored_by_an_older_release else {}
        source = opened(ask, citation, **changes)
    assert [each.heading for each in source.passages if each.cited] == ["Films"]


def test_the_same_words_twice_on_a_page(tmp_path):
    def fees(amount):
        return table([["Item", "Fee"], ["Court", amount], ["Shower", "3"]], ruled=True)

    page = ["# Club", "## Adults", fees("900"), SAME, "## Pupils", fees("90"), SAME]
    with asking(tmp_path, {"fees.pdf": pdf(page)}) as ask:
        passages = ask.library.scope().passages_of(ask.library.scope().documents()[0].version)
        assert {each.heading for each in passages} == {"Club > Adults", "Club > Pupils"}
        tops = []
        for passage in passages:
            for quote in (SAME, "| Court | 900 |", "| Court | 90 |"):
                if quote in passage.text:
                    cited = Cited(**passage.location(quote), quote=quote)
                    tops.append(ask.library.viewer.open(ask.library.store(), cited).boxes[0][1])
    assert len(set(tops)) == 4
    assert max(tops[:2]) < min(tops[2:])


@pytest.mark.parametrize("code", ["source_gone", "source_unreadable"])
def test_an_answer_from_text_that_the_file_no_longer_has_says_so(tmp_path, code):
    with asking(tmp_path, {"rules.txt": SAME}) as ask:
        assert ask("What is the fine?", {SAME: STRONG}).warnings == []
        if code == "source_gone":
            (tmp_path / "docs").rename(tmp_path / "away")
        else:
            ask.client.ingest(write(tmp_path / "docs" / "rules.txt", bytes(range(256)) * 9))
        answer = ask("What is the fine?", {SAME: STRONG})
        assert answer.warning_codes == [code]
        assert opened(ask, answer.citations[0]).warning == answer.warnings[0]
