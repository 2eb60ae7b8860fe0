import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.agent.tools.web import as_passages
from citewise.answering.checking.claims import examine
from citewise.answering.checking.drafts import take_apart
from citewise.answering.checking.support import Verdict
from citewise.core.items import Content

YES, JUDGE, NO = Verdict.YES, Verdict.DOUBTFUL, Verdict.NO
HEADER = "| Boat | Day | Week |\n|-|-|-|\n"
TEXTS = [
    "The Alder river is 120 km long. Orla was bought by Penn. It floods in spring.",
    "The Birch river is 85 km long. Bring a permit and a map. Loads < 5 kg cost $9.",
    f"Run it:\n\n```\nmake  demo --safe\n```\n\n{HEADER}| Punt | 30 | 140 |",
]
SOURCES = [
    *(
        as_passages("web", f"https://{n}.example", "", t)[0]
        for n, t in zip("abc", TEXTS, strict=True)
    ),
    *as_passages("tool", "lookup", 'lookup {"length": 999}', "Nothing matched."),
]


def finding_for(written):
    [claim] = [claim for row in take_apart(written) for claim in row.claims]
    return examine(claim, SOURCES, "How long?")


@pytest.mark.parametrize(
    ("written", "verdict"),
    [
        ("The Birch river is 85 km long.", YES),
        ("The Birch river is **85 km** long [2].", YES),
        ("```sh\nmake demo --safe\n```", YES),
        (f"{HEADER}| Punt | 30 | 140 |", YES),
        # Each of these is false, or may be, in a way that code cannot be sure of.
        ("Orla bought Penn [1].", JUDGE),
        ("Bring a permit or a map [2].", JUDGE),
        ("Loads > 5 kg cost $9 [2].", JUDGE),
        ("Loads < 5 kg cost €9 [2].", JUDGE),
        ("Loads cost $9 [2].", JUDGE),
        ("It floods in spring [1].", JUDGE),
        ("The Birch river is 120 km long [1][2].", JUDGE),
        ("**No permit is needed**", JUDGE),
        ("No permit is needed for these:", JUDGE),
        ("```sh\nmake demo\n```", JUDGE),
        ("| Boat | Week | Day |\n|-|-|-|\n| Punt | 30 | 140 |", JUDGE),
        ("The length is 999 [4].", NO),
        ("The Alder and the Birch are 213 km long together [1][2].", NO),
        ("The Cedar river is 85 km long:", NO),
    ],
)
def test_code_decides_only_what_it_is_sure_of(written, verdict):
    finding = finding_for(written)
    assert finding.verdict == verdict, finding.reason


def test_a_worked_out_figure_cites_its_operands():
    finding = finding_for("The Alder is 35 km longer than the Birch [1][2].")
    assert finding.workings == ("120 - 85 = 35",)
    first, second = (quote.text for quote in finding.quotes)
    assert ("120 km" in first, "85 km" in second) == (True, True)


def test_a_marker_keeps_its_source_and_the_judge_decides():
    finding = finding_for("Each spring the Alder river, which Orla bought, floods [2].")
    assert (finding.verdict, [q.passage for q in finding.quotes]) == (JUDGE, SOURCES[1:2])


def examined(written, source, logits=None):
    [claim] = [claim for row in take_apart(written) for claim in row.claims]
    return examine(claim, [SOURCES[0].holding(Content(source))], "", logits=logits)


@pytest.mark.parametrize(
    ("written", "source", "verdict"),
    [
        ("Sales in Q3 were 40 [1].", "In the third quarter, sales were 40.", JUDGE),
        ("The flat has 40 m2 [1].", "The flat has 40 square metres.", JUDGE),
        ("It is under GPLv3 [1].", "It is under the GPL, version 3.", JUDGE),
        ("It needs the TS-300 [1].", "It needs the TS-200, which is 300 mm long.", NO),
        ("It shows E41 [1].", "It shows an error.", NO),
    ],
)
def test_a_short_form_is_left_to_the_judge_and_an_invented_code_is_not(written, source, verdict):
    assert examined(written, source).verdict == verdict


def test_a_quotation_is_the_supporting_sentence_even_across_languages():
    source = "The hall is swept daily. " * 40 + "Dogs are welcome. " + "Lamps are lit. " * 40
    finding = examined(
        "可以带狗 [1]。", source, lambda _, texts: [float("Dogs" in t) for t in texts]
    )
    assert [quote.text for quote in finding.quotes] == ["Dogs are welcome."]


def test_a_summary_quotes_what_the_rest_of_the_draft_rests_on():
    source = (
        "Acme & Sons Limited\n\nThe vans are blue. Either side may quit on ninety days of notice."
    )
    [summary] = take_apart("Acme is easy to leave [1].")[0].claims
    draft = "Acme is easy to leave. Exit: either side may quit, with notice."
    sources = [SOURCES[0].holding(Content(source))]
    finding = examine(summary, sources, "", draft, logits=lambda _, texts: [0] * len(texts))
    assert [quote.text for quote in finding.quotes] == [source.rpartition(". ")[2]]


def test_of_a_sentence_that_fills_a_page_only_some_clauses_are_quoted():
    clauses = [f"to sweep the hall numbered {n}" for n in range(90)]
    source = f"The tenant agrees {', '.join([*clauses, 'to insure the roof', *clauses])}."
    [quote] = examined("The tenant must insure the roof [1].", source).quotes
    assert ("insure the roof" in quote.text, len(quote.text) < 800) == (True, True)


pieces = st.lists(
    st.sampled_from(
        [*"|-\n.。 5,两万不%$", "[1]", "May ", "TS-2", "days", "|---|\n", "Ab ", "```"]
    ),
    max_size=25,
)


@given(pieces.map("".join), pieces.map("".join))
def test_any_text_gets_a_verdict_and_verbatim_quotes(draft, source):
    sources = as_passages("web", "https://a.example", "", f"Text. {source}")
    for claim in (claim for row in take_apart(draft) for claim in row.claims):
        assert all(q.text in q.passage.text for q in examine(claim, sources, "", draft).quotes)


@pytest.mark.parametrize(
    ("total", "fault"), [("235 | 374 | 62.8%", ""), ("238 | 377 | 5", "238, 377 is in none")]
)
def test_a_total_row_may_add_up_its_columns(total, fault):
    rows = "| Alder | 120 | 140 | |\n| Birch | 85 | 85 | |\n| Punt | 30 | 140 | |\n"
    rows += f"| Loads | | 9 | |\n| All | {total} |"
    findings = []
    for line in take_apart(f"| | One | Other | Share |\n|-|-|-|-|\n{rows}"):
        findings.append(examine(line.claims[0], SOURCES, "How long?", earlier=findings))
    assert findings[-1].verdict == (NO if fault else JUDGE)
    assert fault in findings[-1].reason


def test_bold_that_ends_in_a_mark_before_a_chinese_word_is_still_bold():
    [line] = take_apart("**集中度：**华东最高，注意：**（草案）**未签，**50%** 已付。")
    assert line.claims[0].text == "**集中度**：华东最高，注意：（**草案**）未签，**50%** 已付。"


def test_a_sentence_that_a_claim_repeats_is_part_of_its_quotation():
    text = "甲方提前30天书面通知乙方，可以解除本合同。乙方不得提前解除。本合同不续期。"
    [line] = take_apart("甲方提前30天书面通知即可解除；乙方不得提前解除 [1]")
    [quote] = examine(line.claims[0], as_passages("web", "https://a.example", "", text), "").quotes
    assert quote.text == text.removesuffix("本合同不续期。")
