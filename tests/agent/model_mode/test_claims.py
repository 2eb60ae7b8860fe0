import pytest

from citewise.agent.model_mode.claims import examine
from citewise.agent.tools.results import as_passages
from citewise.checking.layout import take_apart
from citewise.checking.support import Verdict

SOURCES = [
    *as_passages("web", "https://a.example", "", "The Alder river is 120 km long."),
    *as_passages("web", "https://b.example", "", "The Birch river is 85 km long."),
    *as_passages("web", "https://c.example", "", "Run it:\n\n```\nmake  demo\n```"),
    *as_passages("tool", "lookup", 'lookup {"length": 999}', "Nothing matched."),
]


@pytest.mark.parametrize(
    ("written", "verdict", "sources"),
    [
        ("The Birch river is 85 km long.", Verdict.YES, ["b"]),
        ("The Birch river is 85 km long [9].", Verdict.YES, ["b"]),
        ("The Birch river is 120 km long [1][2].", Verdict.NO, None),
        (
            "The Alder is 120 km long [1], while the Birch is 85 km long [2].",
            Verdict.DOUBTFUL,
            ["a", "b"],
        ),
        ("The Alder is 85 km long, while the Birch is 120 km long [1][2].", Verdict.NO, None),
        (
            "The Alder and Birch rivers are 205 km long together [1][2].",
            Verdict.DOUBTFUL,
            ["a", "b"],
        ),
        ("The Alder and Birch rivers are 210 km long together [1][2].", Verdict.NO, None),
        ("The length is 999 [4].", Verdict.NO, None),
        ("```sh\nmake demo\n```", Verdict.YES, ["c"]),
        ("```sh\nmake clean\n``` [3]", Verdict.NO, None),
        ("Here are the steps:", Verdict.YES, []),
        ("The Cedar river is 7 km long:", Verdict.NO, None),
    ],
)
def test_each_clause_has_to_hold_in_one_source(written, verdict, sources):
    [claim] = [claim for row in take_apart(written) for claim in row.claims]
    finding = examine(claim, SOURCES, "How long?")
    assert finding.verdict == verdict, finding.reason
    assert sources is None or [passage.source[8] for passage, _ in finding.quotes] == sources
