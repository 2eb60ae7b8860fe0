import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewise.checking.support import Verdict, check, firmest

YES, DOUBTFUL, NO = Verdict.YES, Verdict.DOUBTFUL, Verdict.NO

WARRANTY = (
    "Every sensor has a warranty of 24 months from the date of delivery. Base stations are "
    "covered for 36 months. The warranty does not cover flood damage. Kilnmoor makes the TS-200."
)
HOTELS = "北京的住宿标准为每晚六百五十元。其他城市的住宿标准为每晚四百元。伙食补助无需提供发票。"
TABLE = (
    "Figures in millions of CHF.\n\n| Item | 2023 | 2022 "
    "|\n|---|---|---|\n| Sales | 3,128 | 3,190 |\n| Profit | 678 | -12 |"
)
REPORT = "单位：万元\n\n| 项目 | 本期 | 上期 |\n|---|---|---|\n| 净利润 | -483.13 | 1,556.38 |"


@pytest.mark.parametrize(
    ("source", "claim", "verdict"),
    [
        (WARRANTY, "Sensors have a warranty of 24 months.", YES),
        (WARRANTY, "Sensors have a warranty of two years.", YES),
        (WARRANTY, "Sensors have a warranty of 24 years.", NO),
        (WARRANTY, "Sensors have a warranty of 36 months.", NO),
        (WARRANTY, "Sensors have a warranty of 24 months from purchase.", DOUBTFUL),
        (WARRANTY, "Sensors have a warranty of 24 months, which is generous.", DOUBTFUL),
        (WARRANTY, "The warranty doesn't cover flood damage.", YES),
        (WARRANTY, "The warranty covers flood damage.", NO),
        (WARRANTY, "Base stations are not covered for 36 months.", NO),
        (WARRANTY, "Yes, base stations are covered for 36 months.", DOUBTFUL),
        (WARRANTY, "Kilnmoor makes the TS-300.", NO),
        (WARRANTY, "The TS-200 is made by Brackwater.", NO),
        (WARRANTY, "Penguins swim under the ice all winter.", NO),
        (WARRANTY, "传感器的保修期为24个月。", DOUBTFUL),
        (WARRANTY, "传感器的保修期为24年。", NO),
        (HOTELS, "北京的住宿标准为每晚650元。", YES),
        (HOTELS, "北京的住宿标准为每晚400元。", NO),
        (HOTELS, "北京的住宿标准为每晚650美元。", NO),
        (HOTELS, "广州的住宿标准为每晚650元。", NO),
        (HOTELS, "伙食补助需要提供发票。", NO),
        (HOTELS, "The hotel limit in Beijing is 650 yuan.", DOUBTFUL),
        ("湿度低于百分之三十五时浇水。", "湿度低于35%时浇水。", YES),
        ("湿度的上限是35%。", "湿度的下限是35%。", DOUBTFUL),
        ("Revenue was 4,755,785.11 euros.", "Revenue was €4.76 million.", YES),
        ("Revenue was 4,755,785.11 euros.", "Revenue was about 4,800,000 euros.", YES),
        ("Revenue was 4,755,785.11 euros.", "Revenue was €4.9 million.", NO),
        ("营业收入为1.2亿元。", "营业收入为12000万元。", YES),
        ("The cover lasts 18 months.", "The cover lasts 2 years.", NO),
        ("It opened on 2018-04-03.", "It opened on 3 April 2018.", DOUBTFUL),
        ("It opened on 3 April 2018.", "It opened on 3 March 2018.", NO),
        ("It opened in 1987.", "It opened in 1990.", NO),
        ("Ana beat Ben by 3 goals to 1.", "Ben beat Ana by 3 goals to 1.", DOUBTFUL),
        (
            "Rooms cost 40 euros and meals cost 12 euros.",
            "Rooms and meals cost 52 euros.",
            DOUBTFUL,
        ),
        ("Rooms cost 40 euros and meals cost 12 euros.", "Rooms cost 12 euros.", DOUBTFUL),
        (TABLE, "Sales in 2023 were 3,128.", YES),
        (TABLE, "Sales in 2023 were 3.128 billion.", YES),
        (TABLE, "Sales in 2023 were 3,190.", NO),
        (TABLE, "Sales in 2023 were 678.", NO),
        (TABLE, "Profit in 2022 was 12.", NO),
        (TABLE, "Profit in 2022 was a loss of 12.", DOUBTFUL),
        (REPORT, "本期净利润为-483.13万元。", YES),
        (REPORT, "本期净利润亏损483万元。", DOUBTFUL),
        (REPORT, "上期净利润为-483.13万元。", NO),
    ],
)
def test_verdicts(source, claim, verdict):
    support = check(claim, source)
    assert support.verdict == verdict, support.reason


def test_the_quote_is_the_supporting_sentence_or_row():
    assert (
        check("Base stations have 36 months.", WARRANTY).quote
        == "Base stations are covered for 36 months."
    )
    assert check("Sales in 2023 were 3,128.", TABLE).quote == "| Sales | 3,128 | 3,190 |"


def test_a_title_can_supply_a_name_but_a_question_only_a_doubt():
    claim, source = "The TS-200 has a warranty of 24 months.", "It has a warranty of 24 months."
    assert check(claim, source, label="TS-200 manual").verdict == YES
    assert check(claim, source, question="What about the TS-200?").verdict == DOUBTFUL
    assert check(claim, source, label="TS-300 manual").verdict == NO


def test_a_looser_passage_cannot_rescue_what_the_closest_one_contradicts():
    claim = "The pump filter is cleaned every 3 weeks."
    supports = [
        check(claim, "The pump filter arrives in 3 weeks."),
        check(claim, "The pump filter is cleaned every 2 weeks."),
    ]
    assert [support.verdict for support in supports] == [DOUBTFUL, NO]
    assert firmest(supports) == 1


pieces = st.lists(
    st.sampled_from([*"|-\n.。 5,两万不%$", "not ", "May ", "TS-2", "days", "|---|\n", "Ab "]),
    max_size=25,
)


@given(pieces.map("".join), pieces.map("".join))
def test_any_text_gets_a_verdict_and_a_verbatim_quote(claim, source):
    assert check(claim, source).quote in source
