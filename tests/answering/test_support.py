import pytest

from citewise.answering.checking.arithmetic import working_for
from citewise.answering.checking.statement import statement_of
from citewise.answering.checking.support import absent_figures, absent_names


@pytest.mark.parametrize(
    ("source", "claim", "absent"),
    [
        ("The cover lasts 24 months.", "It lasts two years.", []),
        ("The cover lasts 18 months.", "It lasts 2 years.", ["2 years"]),
        ("每晚六百五十元。", "每晚650元。", []),
        ("湿度低于百分之三十五。", "It is below 35%.", []),
        ("Revenue was 4,755,785.11 euros.", "It was €4.76 million.", []),
        ("Revenue was 4,755,785.11 euros.", "It was about 4,800,000 euros.", []),
        ("Revenue was 4,755,785.11 euros.", "It was €4.9 million.", ["€4.9 million"]),
        ("In millions of CHF: 3,128.", "It was 3.128 billion.", []),
        ("It opened on 2018-04-03.", "It opened on 3 April 2018.", []),
        ("It opened in 1987.", "It opened in 1990.", ["1990"]),
        ("Use a key or a card.", "There are two ways in.", []),
    ],
)
def test_a_figure_is_found_in_any_of_its_forms(source, claim, absent):
    assert [figure.text for figure in absent_figures(statement_of(claim), [source])] == absent


@pytest.mark.parametrize(
    ("claim", "absent"),
    [
        ("The TS-300 is made in Porto.", ["TS-300"]),
        ("It is made by Brackwater.", ["Brackwater"]),
        ("Set max_wait first.", ["max_wait"]),
        ("它由 Brackwater 制造。", ["Brackwater"]),
        ("**Useful Details:** Remember the TS-200.", []),
        ("它产自波尔图。", []),
    ],
)
def test_only_a_name_that_cannot_be_a_translation_or_a_heading_is_absent(claim, absent):
    assert list(absent_names(claim, ["Kilnmoor makes the TS-200 in Porto."])) == absent


@pytest.mark.parametrize(
    ("claimed", "formula"),
    [
        ("60", "460 - 400 = 60"),
        ("860", "460 + 400 = 860"),
        ("15%", "100 * (460 - 400) / 400 = 15"),
        ("115%", "100 * 460 / 400 = 115"),
        ("1.15", "460 / 400 = 1.15"),
        ("16%", None),
        ("61", None),
    ],
)
def test_arithmetic_is_done_again(claimed, formula):
    working = working_for(
        statement_of(claimed).quantities[0], statement_of("460 and 400").quantities
    )
    assert (working and working.formula) == formula
