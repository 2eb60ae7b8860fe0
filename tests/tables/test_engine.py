from collections import defaultdict
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from citewise.tables import engine
from citewise.tables.query import Condition, TableQuery
from citewise.tables.table import Record, Table

KINDS = ["red", "blue", "'; DROP TABLE t; --", "=cmd()"]
cents = st.decimals(-(10**9), 10**9, places=2)
records = st.lists(st.tuples(st.sampled_from(KINDS), cents), min_size=1, max_size=30)


def table_of(rows):
    return Table.of(['kind"; --', "sum"], [Record("", [k, f"{v:,}"], None, None) for k, v in rows])


@given(
    records,
    st.decimals(-1000, 1000, places=3),
    st.sampled_from(["count", "sum", "mean", "maximum"]),
)
def test_it_agrees_with_plain_python(rows, least, operation):
    groups = defaultdict(list)
    for kind, value in rows:
        if value > least:
            groups[kind].append(value)
    reckon = {"count": len, "sum": sum, "mean": lambda v: sum(v) / len(v), "maximum": max}[
        operation
    ]
    where = [Condition(column="sum", test=">", values=[f"{least:f}"])]
    query = TableQuery(operation=operation, column="sum", where=where, group_by='kind"; --')
    result = engine.run(table_of(rows), query)
    figures = {kind: round(value, 9) for (kind,), value in result.figures}
    assert figures == {kind: round(reckon(values), 9) for kind, values in groups.items()}
    assert result.matched == sum(map(len, groups.values()))


@given(records, st.integers(1, 5))
def test_a_top_list_has_its_ties(rows, limit):
    query = TableQuery(column="sum", order="highest", limit=limit)
    last = sorted((value for _, value in rows), reverse=True)[:limit][-1]
    found = engine.run(table_of(rows), query).rows
    assert sorted(found) == [n for n, (_, value) in enumerate(rows) if value >= last]


def test_money_adds_up_exactly():
    table = table_of([("red", Decimal("0.10"))] * 3)
    assert engine.run(table, TableQuery(operation="sum", column="sum")).figures == [
        ((), Decimal("0.3"))
    ]
