"""A chat model's SQL keeps the protections that a typed table has."""

import csv
import io
import random
from decimal import Decimal

import pytest

from citewise import Settings
from citewise.core.answer import Sources
from citewise.core.errors import NotFoundError, UsageError
from citewise.tables.loading import sheets_of
from citewise.tables.saving import table_file
from citewise.tables.sql.catalogue import described
from citewise.tables.sql.querying import run_sql
from tests.support.fakes import fake_library
from tests.support.paths import write

CENTS = [Decimal(n).scaleb(-2) for n in random.Random(3).choices(range(1, 10**15), k=60)]
FILES = {
    "orders.csv": "Invoice,Day,Customer,Price,Qty\n1001,2025-01-05,Ash,0.10,3\n"
    "1002,2025-01-20,Elm,0.20,7\n1003,2025-02-11,ash,19.99,2\n1004,2025-03-02,Oak,5.05,11\n"
    "Total,,,25.34,23",
    "customers.csv": "Customer,Region\nAsh,North\nElm,South\nOak,North",
    "fees.csv": "Payer,Fee\nAnn,$10\nBo,€20\nCy,$35",
    "paid.csv": "Payer,Amount,Currency\nAnn,10,CNY\nBo,20,USD\nCy,35,CNY\nDi,4,USD\n"
    "Total,45,CNY\nTotal,24,USD",
    "terms.csv": "Customer,Budget,Discount\nAsh,600,5%\nElm,400,10%\nOak,150,0%",
    "euros.csv": "Shop,Rent (EUR)\nAsh,100\nElm,250",
    "dollars.csv": "Store,Lease (USD)\nAsh,70\nElm,30",
    "plan.csv": "Team,Kind,Cost\nDeck,Budget,10\nDeck,Actual,13\nBow,Budget,4\nBow,Actual,9",
    "wrong.csv": "Item,Cost\nRope,10\nSail,25\nOar,7\nTotal,99",
    "large.csv": "Name,Amount\n" + "\n".join(f"n{at},{each}" for at, each in enumerate(CENTS)),
    "months/2025-01.csv": "Seller,Sold\nAnn,4\nBo,6",
    "months/2025-02.csv": "Seller,Sold\nAnn,5\nBo,20",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    for name, text in FILES.items():
        write(folder / "docs" / name, text)
    with fake_library(Settings(home=folder / "home")) as library:
        library.ingest(folder / "docs")
        yield library


def result_of(library, sql):
    rows = run_sql(library.scope(None), sql).rows
    return " / ".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ('SELECT sum(Price) FROM "orders.csv" WHERE Invoice < 1003', "0.30"),
        ("SELECT sum(Price * Qty), count(*) FROM orders.csv", "97.23,4"),
        (
            "SELECT count(*) / 8, round(1.005, 2), 1000000.10 - 1000000.05 FROM orders",
            "0.5,1.01,0.05",
        ),
        ("SELECT sum(Qty) FROM orders WHERE Customer = 'ASH' AND Day >= '2025-01-01'", "5"),
        ("SELECT median(Qty), avg(Qty) FROM orders", "5,5.75"),
        ("SELECT sum(Qty) OVER (ORDER BY Day) FROM orders", "3 / 10 / 12 / 23"),
        ("SELECT sum(Qty) OVER (ROWS 1 PRECEDING) FROM orders", "3 / 10 / 9 / 13"),
        ("SELECT sum(Qty) FROM orders WHERE Qty > 99", ""),
        ("SELECT strftime('%m', Day), sum(Qty) FROM orders GROUP BY 1", "01,10 / 02,2 / 03,11"),
        (
            "SELECT Region, sum(Qty) FROM orders JOIN customers USING (Customer) GROUP BY 1",
            "North,16 / South,7",
        ),
        ('SELECT sum("Fee (USD)"), sum("Fee (EUR)") FROM fees', "45,20"),
        ('SELECT Kind, sum(Cost) FROM "plan.csv" GROUP BY Kind', "Actual,22 / Budget,14"),
        ('SELECT sum(Sold), count(DISTINCT sheet) FROM "all like months/2025-01.csv"', "35,2"),
        ('SELECT sum("Amount (CNY)"), sum("Amount (USD)") FROM paid', "45,24"),
        ("SELECT (strftime('%m', Day) + 2) / 3 q, sum(Qty) FROM orders GROUP BY q", "1,23"),
        ("SELECT Budget * (1 - Discount / 100) FROM terms LIMIT 1", "570.00"),
        ("SELECT sum(Qty * Budget) FROM orders JOIN terms USING (Customer)", "7450"),
        ("SELECT sum(Amount) FROM large", str(sum(CENTS))),
    ],
)
def test_figures_are_exact(library, sql, expected):
    assert result_of(library, sql) == expected


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ('SELECT sum(coalesce("Fee (USD)", "Fee (EUR)")) FROM fees', "mixes EUR, USD"),
        ('SELECT "Rent (EUR)" + "Lease (USD)" FROM euros JOIN dollars ON Shop = Store', "mixes"),
        (
            'WITH t AS (SELECT sum("Fee (USD)") a, sum("Fee (EUR)") b FROM fees) '
            "SELECT a + b * 1.1 FROM t",
            "mixes",
        ),
        (
            'SELECT sum(x) FROM (SELECT "Rent (EUR)" x FROM euros '
            'UNION ALL SELECT "Lease (USD)" FROM dollars)',
            "mixes",
        ),
        (
            'SELECT sum("Rent (EUR)") FROM (SELECT * FROM euros UNION ALL SELECT * FROM dollars)',
            "mixes",
        ),
        ("SELECT sum(Budget) FROM orders JOIN terms USING (Customer)", "more than once"),
        ("SELECT Budget * (1 - Discount) FROM terms", "Divide it by 100"),
        ("SELECT sum(Budget * Discount) FROM terms", "Divide it by 100"),
        ("SELECT sum(Qty) FROM orders WHERE Day <= '2025/02/01'", "Write a date as"),
        ("SELECT sum(Qty) FROM orders WHERE strftime('%m', Day) = 3", "strftime gives text"),
        ("SELECT sum(Invoice) FROM orders", "are not amounts"),
        ('SELECT sum(Cost) FROM "plan.csv"', "versions"),
        ("SELECT sum(Cost) FROM wrong", "do not add up"),
        ("SELECT sum(Customer) FROM orders", "'Ash' is not a number"),
        ("SELECT count(*) FROM orders WHERE \"Custmer\" = 'Ash'", "no such column"),
        ("SELECT * FROM nowhere", "Choose from"),
        ("SELECT FROM WHERE (", "cannot be read"),
    ],
)
def test_a_query_that_would_mislead_is_refused_with_its_cause(library, sql, cause):
    with pytest.raises(UsageError, match=cause):
        result_of(library, sql)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("DELETE FROM orders", "Only one SELECT"),
        ("WITH t AS (SELECT 1) UPDATE orders SET Qty = 0", "Only one SELECT"),
        ("SELECT 1 FROM orders; DROP TABLE orders", "Only one SELECT"),
        ("/**/ ATTACH '{file}' AS other", "Only one SELECT"),
        ("VACUUM INTO '{file}'", "Only one SELECT"),
        ("PRAGMA database_list", "Only one SELECT"),
        ("SELECT load_extension('{file}') FROM orders", "not authorized"),
        ("SELECT * FROM orders, pragma_database_list()", "not authorized|prohibited|failed"),
        (
            "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) "
            "SELECT count(*) FROM n, orders",
            "stopped at the limit",
        ),
        ("SELECT 1 FROM large a, large b, large c", "over the limit"),
    ],
)
def test_it_only_reads_and_always_ends(library, tmp_path, monkeypatch, sql, cause):
    monkeypatch.setattr("citewise.tables.sql.database.SECONDS", 0.2 if "RECURSIVE" in sql else 60)
    with pytest.raises(UsageError, match=cause):
        result_of(library, sql.format(file=tmp_path / "made.db"))
    assert not (tmp_path / "made.db").exists()


def test_it_sees_only_the_turns_sources(library):
    with pytest.raises(UsageError) as refusal:
        run_sql(library.scope(None, Sources(within="fees.csv")), "SELECT * FROM orders")
    assert "Ash" not in str(refusal.value)


def test_the_model_is_told_columns_units_values_dates_and_what_was_left_out(library):
    scope = library.scope(None)
    sheets = (sheet for entry in scope.documents() for sheet in sheets_of(scope, entry.version))
    told = described(scope, [s for s in sheets if s.part.source in ("orders.csv", "fees.csv")])
    for words in ("2025-01-05 to 2025-03-02", "Ash; Elm", '"Fee (EUR)"', "6 (Total, 25.34, 23)"):
        assert words in told


def test_the_citation_has_the_query_its_result_a_chart_and_the_rows_behind_it(library):
    sql = "SELECT Customer, sum(Qty) n FROM orders GROUP BY 1 ORDER BY n DESC LIMIT 2"
    cited = run_sql(library.scope(None), sql).as_citation("en", Sources())
    assert sql in cited.quote
    assert "| Oak | 11 |" in cited.quote
    assert (cited.source, cited.rows, cited.chart.values) == ("orders.csv", [3, 5], [11, 7])

    def saved(rows):
        return list(csv.reader(io.StringIO(table_file(library, [cited], rows, "csv").decode())))

    assert saved(rows=False)[1:] == [["Oak", "11"], ["Elm", "7"]]
    assert [row[0] for row in saved(rows=True)[1:]] == ["1002", "1004"]
    cited.quote = cited.quote.replace("11", "12")
    with pytest.raises(NotFoundError, match="has changed"):
        saved(rows=False)
