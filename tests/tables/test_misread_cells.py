"""Sheets as people keep them. The figure is right, or the answer says what is in doubt."""

import csv
import io
import random
from decimal import Decimal

import openpyxl
import pytest

from tests.support.fakes import asking
from tests.support.office import saved

INVOICES = "Invoice,Status,Amount\n" + "\n".join(
    f"{1001 + n},{'Overdue' if n % 3 == 0 else 'Paid'},{17 * n + 40}" for n in range(30)
)
QUARTERS = "Period,Sales / Jan,11 / Feb,23 / Mar,35 / Q1,69 / Apr,41 / May,52 / Jun,67 / Q2,160"
BILL = "Item,Qty,Amount / Rope,2,40 / Sail,1,60 / Subtotal,,100 / VAT 20%,,20 / Amount due,,120"
MONEY = "Item,Qty,Amount,Currency / Rope,2,10,NOK / Sail,3,20,USD / Oar,4,40,USD"
FLAGS = "Urgent,Rope,10 / ,Sail,20 / ,Oar,40 / ,Mast,80"
NUMBERED_GROUPS = "No,Region,Rep,Sales / 1,East,Ann,400 / 2,,Bo,200 / 3,West,Di,300 / 4,,Ed,450"
PIVOT = (
    "Row Labels,Sales / East,600 / Desks,400 / Chairs,200 / West,750 / Desks,300 / Chairs,450 / "
    "Grand Total,1350"
)
PARTS = "Item,Amount / Staff,500 / of which: wages,380 / Premises,200"
SCENARIOS = "Dept,Scenario,Amount / IT,Budget,100 / IT,Actual,120 / HR,Budget,50 / HR,Actual,45"
ACCOUNT = "Payee,Amount,Balance / Firm,2000,3000 / Rent,-900,2100 / Shop,-20,2080 / Inn,-40,2040"

# The file, with " / " for a line's end; the question; and the figure that comes first.
ANSWERED = [
    (MONEY, "total amount for USD", "60 USD"),
    (MONEY, "total qty", "9"),
    ("Item,Weight,Unit / Rope,2,kg / Sail,3,KG / Oar,4,kg", "total weight", "9 KG"),
    ("Item,Qty,Unit,Cost / Rope,2,kg,15 / Sail,500,g,25", "total cost", "40"),
    ("Name,Unit,Hours / Ann,Sales,4 / Bo,Legal,5", "total hours", "9"),
    ("Firm,Revenue / Ash,1.2M / Elm,800000", "total revenue", "2,000,000"),
    ("Firm,Revenue / Ash,$1.2M / Elm,$800k / Oak,$500", "total revenue", "2,000,500 USD"),
    ("Item,Fee (USD) / Rope,200 / Sail,$500 / Oar,300", "total fee", "1,000 USD"),
    ("Item,Fee (CAD) / Rope,$200 / Sail,$500", "total fee", "700 CAD"),
    ("Item,Fee / Rope,$200 / Sail,500 / Oar,300", "total fee", "1,000 USD"),
    ("Item,Fee / Rope,NOK 200 / Sail,NOK500", "total fee", "700 NOK"),
    (
        "Region,Rep,Sales / East,Ann,100 / East Total,,100 / North,Bo,50 / North,Cy,70 / "
        "North Total,,120 / Grand Total,,220",
        "total sales",
        "220",
    ),
    ("Item,Cost / Rope,33.3 / Sail,33.3 / Oar,33.3 / Total,100.0", "total cost", "99.9"),
    ("Item,Cost / Total,70 / Rope,30 / Sail,40", "total cost", "70"),
    (QUARTERS, "total sales", "229"),
    ("Period,Sales / Q1,10 / Q2,20 / Q3,30 / Q4,45 / FY2030,105", "total sales", "105"),
    ("Period,Sales / Q1,10 / Q2,20 / Q3,30 / Q4,60", "total sales", "120"),
    (BILL, "total amount", "120"),
    (BILL, "average amount", "50.00"),
    (
        "Place,Sales / East,310 / Ash,110 / Elm,200 / West,57 / Oak,25 / Yew,32",
        "total sales",
        "367",
    ),
    (
        "Region,Rep,Sales / East,Ann,15 / East,Bo,20 / East,,35 / West,Cy,9 / West,,9",
        "total sales",
        "44",
    ),
    (
        "Region,Rep,Sales / West,Cy,9 / West,,9 / East,Ann,15 / East,Bo,20 / East,,35",
        "total sales",
        "44",
    ),
    (
        "地区,销售员,金额 / 华东,赵明,100 / 华东小计,,100 / 华北,钱红,70 / 合计,,170",
        "金额一共多少",
        "170",
    ),
    ("Name,Rating,Sales / Ann,Good,10 / Bo,Average,20 / Cy,Average,15", "total sales", "45"),
    ("Rating,Votes / Good,5 / Poor,2 / Average,9", "total votes", "16"),
    ("Name,Sales / Ann,10 / Bo,25 / Total,35 / Average,17.5", "total sales", "35"),
    ("Vendor,Cost / Shell,10 / Esso,25 / Total Oil,70", "total cost", "105"),
    ("Item,Cost / Rope,10 / Sail,20 / Oar,30", "total cost", "60"),
    (INVOICES, "how many invoices are overdue", "10"),
    ("Status,Ticket / Open,48213 / Shut,77120 / Open,10944", "how many tickets are open", "2"),
    ("Shop,Number of staff / Ash,3 / Elm,4", "how many staff", "7"),
    ("Region,Sales / NA,10 / EU,20 / NA,40", "total sales for NA", "50"),
    ("Name,Allergy / Ann,None / Bo,Nuts / Cy,None", "how many rows have allergy None", "2"),
    ("Item;Cost;Rate / Rope;1.200;0,5 / Sail;2.500;1,25", "total cost", "3,700"),
    ("Item,Weight / Rope,1.200 / Sail,2.500", "total weight", "3.700"),
    (f"Flag,Item,Cost / {FLAGS}", "total cost for Urgent", "10"),
    ("Name,Rating,Spend / Ann,Good,100 / Bo,Average,200 / Cy,Poor,60", "average spend", "120.00"),
    (NUMBERED_GROUPS, "total sales in West", "750"),
    (PIVOT, "total sales", "1,350"),
    (PIVOT, "total sales for East", "600"),
    (QUARTERS, "total sales in Q2", "160"),
    (
        f"{BILL.replace('Amount due', 'Total')} / Deposit paid,,50 / Balance due,,70",
        "total amount",
        "120",
    ),
    (f"{PARTS} / Total,700", "total amount", "700"),
    (
        "Account,Amount / Sales,500 / Goods,-200 / Gross profit,300 / Wages,-120 / "
        "Operating profit,180 / Tax,-30 / Net profit,150",
        "total amount",
        "150",
    ),
    (
        "Item,Cost / Wood,120 / Glue,22 / Carried forward,142 / Brought forward,142 / Tile,9",
        "total cost",
        "151",
    ),
    (SCENARIOS, "total amount for Actual", "165"),
    (ACCOUNT, "total amount", "1,040"),
    (
        "Account,Cost / Travel, / Flights,40 / Hotels,31 / Total for Travel,71 / Office, / "
        "Paper,5 / Total for Office,5",
        "how many rows",
        "3",
    ),
    ("Item;Cost / Rent;2'400.50 / Fittings;12'000.–", "total cost", "14,400.50"),
]
# Here the last is a part of the reason.
DECLINED = [
    (MONEY, "total amount", "mixes NOK, USD"),
    (MONEY, "how many items have an amount over 15", "mixes NOK, USD"),
    ("Item,Amount,Currency / Rope,10,XBT / Sail,20,Points", "total amount", "mixes"),
    ("Item,Weight,Unit / Rope,2,kg / Sail,500,g", "total weight", "mixes g, kg"),
    ("Item,Amount,Unit / Rope,2,kg / Sail,500,g", "total amount", "mixes g, kg"),
    ("Item,Fee (USD) / Rope,200 / Sail,€500 / Oar,300", "total fee", "mixes EUR, USD"),
    ("Item,Fee / Rope,200 / Sail,€500 / Oar,300", "total fee", "only some cells"),
    ("Firm,Revenue / Ash,1.2M / Elm,0.8", "total revenue", "only some cells"),
    ("Item,Cost / Rope,30 / Sail,40 / Total,95", "total cost", "do not add up"),
    ("Region,Rep,Sales / East,Ann,100 / East Total,,130 / West,Bo,5", "total sales", "not add up"),
    (QUARTERS.replace("160", "190"), "total sales", "row 9 (Q2, 190)"),
    ("Item,Cost / Rope,10 / Sail,20 / Oar,30 / Kit,60", "total cost", "a total or a record"),
    ("Item;Cost / Rope;1.200 / Sail;2.500", "total cost", "decimals or thousands"),
    ("Item,Cost / Rope,1.200 / Sail,950", "total cost", "decimals or thousands"),
    ("Item,Cost / Rope,1,200 / Sail,30 / Oar,40", "total cost", "row 2 (Rope, 1, 200) has more"),
    (
        "Item,Units / Brite Total,40 / Soap,12 / Comb,28 / Gel,5",
        "which item has the most units",
        "or a record",
    ),
    (PARTS, "total amount", "a part of the row above"),
    (SCENARIOS, "total amount for IT", "versions of one table"),
    (ACCOUNT, "total balance", "running total"),
    (f"Signal,Item,Cost / {FLAGS}", "total cost for Urgent", "for its own row"),
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    texts = list(dict.fromkeys(text for text, _, _ in ANSWERED + DECLINED))
    files = {f"{n}/sheet.csv": text.replace(" / ", "\n") for n, text in enumerate(texts)}
    with asking(tmp_path_factory.mktemp("sheets"), files) as ask:
        yield lambda text, question: ask(
            question, context={"within": f"{texts.index(text)}/sheet.csv"}
        )


@pytest.mark.parametrize(("text", "question", "figure"), ANSWERED)
def test_the_figure_is_right(ask, text, question, figure):
    assert ask(text, question).answer.startswith(f"**{figure}**")


@pytest.mark.parametrize(("text", "question", "cause"), DECLINED)
def test_a_doubt_is_named(ask, text, question, cause):
    answer = ask(text, question)
    assert (answer.status, cause in answer.answer) == ("unknown", True), answer.answer


def test_each_group_may_have_its_own_currency(ask):
    answer = ask(MONEY, "total amount by currency")
    assert "| NOK | 10 NOK |\n| USD | 60 USD |" in answer.answer
    assert answer.citations[0].chart is None


def test_saved_rows_keep_identifiers_as_written(tmp_path):
    rows = [
        ["Invoice", "Card", "Contact", "Amount"],
        ["1001", "110101199003074518", "+4712345678", "5"],
        ["1002", "110101199003074519", "+4712345679", "7.5"],
    ]
    with asking(tmp_path, {"cards.csv": "\n".join(map(",".join, rows))}) as ask:
        ask.client.save_table(ask("total amount"), tmp_path / "rows.xlsx", rows=True)
    [_, *written] = openpyxl.load_workbook(tmp_path / "rows.xlsx").active.values
    assert [row[:4] for row in written] == [(*rows[1][:3], 5), (*rows[2][:3], 7.5)]


def test_a_citation_counts_every_row_behind_its_figure(tmp_path):
    text = "Item,Amount\n" + "\n".join(f"Rope,{n % 7}" for n in range(1170))
    with asking(tmp_path, {"long.csv": text}) as ask:
        [cited] = ask("total amount").citations
    assert (len(cited.rows), cited.row_count) == (1000, 1170)


def book(**sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, amounts in sheets.items():
        sheet = made.create_sheet(name)
        for row in [("Item", "Amount"), *zip(("Rent", "Power"), amounts, strict=True)]:
            sheet.append(row)
    return saved(made)


PROJECTS = "Name,Cost\nRoof,640\nHall,1200"


@pytest.mark.parametrize(
    ("files", "question", "expected"),
    [
        ({"a.xlsx": book(Budget=(10, 20), Actual=(11, 25))}, "total amount", "versions of one"),
        ({"a.xlsx": book(Budget=(10, 20), Actual=(11, 25))}, "total of all amounts", "versions"),
        ({"a.xlsx": book(Budget=(10, 20), Actual=(11, 25))}, "total actual amount", "**36**"),
        ({"a.xlsx": book(Jan=(10, 20), Feb=(11, 25))}, "total amount", "**66**"),
        ({"a.xlsx": book(Jan=(1, 2), Feb=(3, 4), Summary=(4, 6))}, "total amount", "versions"),
        ({"a.xlsx": book(Ours=(10, 20), Bank=(11, 25))}, "total amount", "the same things"),
        ({"a.xlsx": book(Oslo=(10, 20), Bern=(11, 25))}, "total amount of all sheets", "**66**"),
        ({"X.csv": PROJECTS, "X_all.csv": f"{PROJECTS}\nSite,60"}, "total cost", "**1,900**"),
        ({"X.csv": PROJECTS, "Y.csv": "Name,Cost\nSite,60\nGate,5"}, "total cost", "**1,905**"),
    ],
)
def test_only_parts_of_one_table_are_added_together(tmp_path, files, question, expected):
    with asking(tmp_path, files) as ask:
        answer = ask(question)
    assert expected in answer.answer
    assert answer.status == ("answered" if "**" in expected else "unknown")


REGIONS = ["East", "NA", "West", "Coast", "Inland"]
FAULTS = ["currencies", "units", "total is off", "extra cell"]


def generated_sheet(chance):
    """Its text; each question's figure; and whether a fault makes the sum of amounts ambiguous."""
    places, first_id = chance.choice([0, 2]), chance.choice([101, 1001, 20310001, 10**17])
    fault = chance.choice(FAULTS) if chance.random() < 0.3 else None
    subtotal = chance.choice([None, "{} Total", "Subtotal", "Total {}", "{}小计", "{}"])
    total = chance.choice([None, "Total", "Grand total", "TOTAL:", "合计", "All regions", ""])
    is_rounded, currency = places and chance.random() < 0.4, chance.choice(["NOK", "USD", "THB"])
    records, lines = [], []

    def summed(label, rows):
        amount = sum(row["Amount"] for row in rows)
        is_labelled = label not in ("", *REGIONS)
        figures = {"Amount": round(amount) if is_rounded and is_labelled else amount}
        return {"Region": label, "Weight": sum(row["Weight"] for row in rows)} | figures

    for region in chance.sample(REGIONS, chance.randint(2, 5)):
        group = [
            {
                "Region": region,
                "Invoice": first_id + len(records) + n,
                "Rating": chance.choice(["Good", "Average", "Poor"]),
                "Weight": chance.randint(1, 400),
                "Unit": "kg",
                "Amount": Decimal(chance.randint(10**4, 10**6)).scaleb(-places),
                "Currency": currency,
            }
            for n in range(chance.randint(1 if records else 2, 6))
        ]
        records += group
        lines += group + ([summed(subtotal.format(region), group)] if subtotal else [])
    if fault == "total is off":
        lines.append(summed("Total", records[1:] + records[1:]))
        fault = None if lines[-1]["Amount"] == summed("Total", records)["Amount"] else fault
    elif total is not None:
        lines.append(summed(total, records))
    odd = chance.choice(records)
    odd |= {"currencies": {"Currency": "ZAR"}, "units": {"Unit": "g"}}.get(fault, {})
    names, text = list(records[0]), io.StringIO()
    writer = csv.writer(text, delimiter=chance.choice(",\t;"), lineterminator="\n")
    writer.writerow(names)
    for line in lines:
        extra = ["7"] if fault == "extra cell" and line is odd else []
        writer.writerow([*(line.get(name, "") for name in names), *extra])
    region = records[-1]["Region"]
    own = [row for row in records if row["Region"] == region]
    figures = {
        "total amount": sum(row["Amount"] for row in records),
        "total weight": sum(row["Weight"] for row in records),
        f"total amount where region is {region}": sum(row["Amount"] for row in own),
        "how many invoices": len(records),
    }
    must_decline = {"currencies": "total amount", "units": "total weight"}.get(
        fault, "total amount"
    )
    return text.getvalue(), figures, fault and must_decline


def test_no_figure_is_wrong_and_every_clear_sheet_is_answered(tmp_path):
    sheets = [generated_sheet(random.Random(seed)) for seed in range(60)]
    with asking(tmp_path, {f"{n}/sheet.csv": each[0] for n, each in enumerate(sheets)}) as ask:
        for n, (text, figures, ambiguous) in enumerate(sheets):
            for question, figure in figures.items():
                answer = ask(question, context={"within": f"{n}/sheet.csv"})
                is_right = answer.answer.startswith((f"**{figure:,}**", f"**{figure:,} "))
                is_declined = answer.status == "unknown" and bool(ambiguous)
                assert is_declined if question == ambiguous else is_right or is_declined, (
                    f"{question}\n{answer.answer}\n{text}"
                )
