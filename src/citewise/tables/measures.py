"""Which column of figures a question means when it names none."""

from citewise.tables.column import Column
from citewise.tables.query import TableError
from citewise.tables.table import Table
from citewise.tables.vocabulary import words

_DIMENSIONS = ("age", "weight", "length")


def dimension_in(text: str) -> str:
    """What its adjective measures, as "heavier" does weight."""
    named = (name for name in _DIMENSIONS if words(f"of {name}").search(text))
    return next(named, "price" if words("price").search(text) else "")


def only(columns: list[Column], written: str) -> Column:
    if len(columns) != 1:
        names = ", ".join(column.name for column in columns)
        raise (
            TableError("two meanings", written, names)
            if written
            else TableError("which column", names)
        )
    return columns[0]


def likeliest_measure(table: Table, hint: str) -> Column:
    """`hint` is "money", "quantity", a dimension or nothing. A tie is an error."""
    figures = [column for column in table.columns if column.is_measure]
    if hint in _DIMENSIONS:
        return only([column for column in figures if column.is_a(hint)], "")
    if hint == "quantity":
        return only([c for c in figures if c.is_a("quantity") and not c.is_a("level")], "")
    money = [c for c in figures if c.kind == "money" or c.is_a("money") or c.is_a("sum")]
    prices = [c for c in figures if c.is_a("price")]
    amounts = [c for c in money if not c.is_a("level")]
    if hint == "price":
        return only(amounts or prices, "") if len(prices) != 1 else prices[0]
    if hint == "money":
        # Price times quantity is not in the table, and the sum of the prices is not it.
        has_quantity = any(c.is_a("quantity") for c in figures)
        return only(amounts or ([] if has_quantity else money or prices), "")
    # An amount is what "largest" means only where the other figures merely make it up.
    others = [c for c in figures if not c.is_a("quantity") and not c.is_a("price")]
    return only(amounts if len(others) == len(amounts) == 1 else figures, "")


def check_kind_of_money(question: str, *columns: Column) -> None:
    """A salary is not a figure for sales, though both are amounts."""
    kinds = ("wages", "takings", "outgoings")
    asked = {kind: found[0] for kind in kinds if (found := words(kind).search(question))}
    held = {kind for kind in kinds for column in columns if column.is_a(kind)}
    if asked and held and held.isdisjoint(asked):
        raise TableError("no column", next(iter(asked.values())))


def price_and_quantity(table: Table) -> tuple[Column, Column] | None:
    """For a table that leaves their product to the reader."""
    figures = [column for column in table.columns if column.is_numeric]
    prices, quantities = ([c for c in figures if c.is_a(kind)] for kind in ("price", "quantity"))
    has_amount = any(
        c.is_a("money") or c.is_a("sum") or c.kind == "money"
        for c in figures
        if not c.is_a("price")
    )
    return (
        (prices[0], quantities[0])
        if len(prices) == len(quantities) == 1 and not has_amount
        else None
    )
