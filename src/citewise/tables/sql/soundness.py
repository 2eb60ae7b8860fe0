"""Refuse a query whose figures would mislead, and tell the unit of each figure that it gives."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sqlglot import exp

from citewise.core.errors import UsageError
from citewise.tables.query import TableError
from citewise.tables.sql.schema import SqlColumn, SqlTable

_ISO_DATE = re.compile(r"(?:\d{4}(?:-\d\d){0,2}(?:[ T].*)?)?")
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In)
_SUMS = (exp.Sum, exp.Avg, exp.Median)
_COMBINING = (*_SUMS, exp.Add, exp.Sub, exp.Min, exp.Max)
# What comes out of these is no longer in the unit of what went in.
_WITHOUT_UNIT = (exp.Count, exp.Predicate, exp.Length, exp.RowNumber, exp.Rank, exp.DenseRank)


class Lineage:
    """Which of the tables' columns each expression is worked out from."""

    def __init__(self, query: exp.Expr, tables: Sequence[SqlTable]) -> None:
        self._query, self._tables = query, {table.name: table for table in tables}
        self._named: dict[str, list[exp.Expr]] = defaultdict(list)
        self._units: dict[int, set[str]] = {}
        for node in query.find_all(exp.Alias):
            self._named[node.alias.lower()].append(node.this)
        for outer in query.find_all(exp.SetOperation, exp.CTE):
            selects = [*_selects(outer.this if isinstance(outer, exp.CTE) else outer)]
            first = [each.alias_or_name for select in selects[:1] for each in select.selects]
            for select in selects:
                for name, own in zip(
                    outer.alias_column_names or first, select.selects, strict=False
                ):
                    self._named[name.lower()].append(own.unalias())

    def columns_read(self) -> list[SqlColumn]:
        nodes = self._query.find_all(exp.Column)
        return [*dict.fromkeys(column for node in nodes for column in self._stored(node))]

    def sources(self, node: exp.Expr) -> list[SqlColumn]:
        found: list[SqlColumn] = []
        waiting, seen = [node], set[int]()
        while waiting:
            if id(node := waiting.pop()) not in seen:
                seen.add(id(node))
                found += self._stored(node) if isinstance(node, exp.Column) else []
                waiting += self._operands(node)
        return found

    def units(self, node: exp.Expr) -> set[str]:
        if id(node) not in self._units:
            self._units[id(node)] = set()  # For a name that refers to itself.
            self._units[id(node)] = self._units_of(node)
        return self._units[id(node)]

    def check(self) -> None:
        """Raises TableError or UsageError."""
        self._check_dates()
        self._check_percentages()
        read = self.columns_read()
        if doubt := next((column.doubt for column in read if column.doubt), None):
            raise doubt.afresh()
        if self._query.find(exp.AggFunc, exp.Order) or self._sums():
            for table in self._tables.values():
                if doubt := table.table.doubt:
                    raise doubt.afresh()
        for node in (*self._query.find_all(*_COMBINING), *self._sums()):
            if len(units := self.units(node)) > 1:
                names = dict.fromkeys(column.name for column in self.sources(node))
                raise TableError("units", " + ".join(names), ", ".join(sorted(units)))
        for column in (each for node in self._sums() for each in self.sources(node)):
            if column.kind == "identifier":
                raise TableError("identifiers", column.name)
            if column.sum_doubt:
                raise column.sum_doubt.afresh()
            self._check_versions(column, {each.name for each in read})

    def summed_alone(self) -> Iterator[tuple[exp.Table, str]]:
        """Each joined table of which a sum or mean takes one column, and that column's name."""
        for node in self._sums():
            select, columns = node.parent_select, set(self.sources(node))
            if not select or not select.args.get("joins") or node.find(exp.Distinct):
                continue
            references = (t for t in select.find_all(exp.Table) if t.parent_select is select)
            named = {each.table.lower() for each in node.find_all(exp.Column)} - {""}
            for each in references:
                table = self._tables.get(each.name)
                is_named = named <= {each.alias_or_name.lower()}
                if table and is_named and columns and columns <= set(table.columns):
                    yield each, min(column.name for column in columns)

    def _check_dates(self) -> None:
        """SQLite compares these as text, and would silently take all rows or none."""
        for node in self._query.find_all(*_COMPARISONS):
            sides = list(node.iter_expressions())
            values = [each for each in sides if isinstance(each, exp.Literal)]
            stored = (
                c for each in sides if isinstance(each, exp.Column) for c in self._stored(each)
            )
            are_dates = all(each.is_string and _ISO_DATE.fullmatch(each.name) for each in values)
            if not are_dates and any(column.kind == "date" for column in stored):
                raise UsageError("Write a date as '2024-04-01'.")
            is_of_a_date = any(isinstance(each, exp.TimeToStr) for each in sides)
            if is_of_a_date and not all(each.is_string for each in values):
                raise UsageError("strftime gives text. Compare it with '03', or CAST it.")

    def _check_percentages(self) -> None:
        if any(x.name in ("100", "100.0", "0.01") for x in self._query.find_all(exp.Literal)):
            return
        for node in self._query.find_all(exp.Add, exp.Sub, exp.Mul):
            is_a_factor = isinstance(node, exp.Mul) and not node.find_ancestor(exp.Div)
            sides = list(node.iter_expressions())
            has_one = any(each.is_number and each.to_py() == 1 for each in sides)
            if (is_a_factor or has_one) and any(self.units(each) == {"%"} for each in sides):
                raise UsageError("A column in % holds 5 for 5%. Divide it by 100.")

    def _check_versions(self, summed: SqlColumn, read: set[str]) -> None:
        tables = (each.table for each in self._tables.values() if summed in each.columns)
        for column in (c for table in tables for c in table.columns if c.holds_versions):
            if column.name not in read:
                versions = sorted({str(value) for value in column.values if value})
                raise TableError("versions", ", ".join(versions))

    def _sums(self) -> list[exp.Expr]:
        totals = (n for n in self._query.find_all(exp.Anonymous) if n.name.lower() == "total")
        return [*self._query.find_all(*_SUMS), *totals]

    def _units_of(self, node: exp.Expr) -> set[str]:
        parts = [units for each in self._operands(node) if (units := self.units(each))]
        if isinstance(node, exp.Column):
            parts.append({column.unit for column in self._stored(node) if column.unit})
        if isinstance(node, exp.Mul | exp.Div) and len(parts) == 2:
            sign = "·" if isinstance(node, exp.Mul) else "/"
            pairs = ((a, b) for a in parts[0] for b in parts[1])
            joined = {a if b == "%" else b if a == "%" else a + sign + b for a, b in pairs}
            is_a_ratio = sign == "/" and parts[0] == parts[1] and len(parts[0]) == 1
            return set() if is_a_ratio else joined
        return set[str]().union(*parts)

    def _operands(self, node: exp.Expr) -> list[exp.Expr]:
        if isinstance(node, _WITHOUT_UNIT):
            return []
        if isinstance(node, exp.Column):
            return self._named.get(node.name.lower(), [])
        if isinstance(node, exp.Query):
            return [each for select in _selects(node) for each in select.selects]
        if isinstance(node, exp.Window | exp.Filter):
            return [node.this]
        is_a_choice = isinstance(node, exp.If | exp.Case)
        return [
            each for each in node.iter_expressions() if not is_a_choice or each is not node.this
        ]

    def _stored(self, node: exp.Column) -> list[SqlColumn]:
        """In the table that it names; or else in those of its own SELECT, or of any."""
        anywhere = list(self._query.find_all(exp.Table))
        named = [each for each in anywhere if each.alias_or_name.lower() == node.table.lower()]
        near = [each for each in named or anywhere if each.parent_select is node.parent_select]
        for references in (near, named, anywhere):
            tables = (self._tables[each.name] for each in references if each.name in self._tables)
            columns = (column for table in tables for column in table.columns)
            if found := [each for each in columns if each.name.lower() == node.name.lower()]:
                return found if references is near else found + self._stacked_with(found)
        return []

    def _stacked_with(self, columns: list[SqlColumn]) -> list[SqlColumn]:
        """A UNION of `SELECT *` puts columns together by position, whatever their names."""
        if not any(each.is_star for each in self._query.find_all(exp.SetOperation)):
            return []
        tables = [table.columns for table in self._tables.values()]
        places = {own.index(column) for own in tables for column in columns if column in own}
        return [own[at] for own in tables for at in places if at < len(own)]


def _selects(query: exp.Expr) -> Iterator[exp.Select]:
    if isinstance(query, exp.Select):
        yield query
    for side in (query.this, query.expression) if not isinstance(query, exp.Select) else ():
        yield from _selects(side) if isinstance(side, exp.Query) else ()
