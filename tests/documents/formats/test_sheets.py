import datetime
import itertools
import random
import re

import pytest

from citewise.core.errors import UnreadableFileError
from citewise.documents.document import Table
from citewise.documents.readers import read_document
from tests.support.office import edited, workbook


def tables(name, data):
    return [
        (part.caption, part.header.split("\n")[0], [(row.number, row.text) for row in part.rows])
        for part in read_document(name, data).parts
        if isinstance(part, Table)
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Part,Price\nCafé filter,1234.5\nHose,2.25\n", "utf-8"),
        ("Part;Price\r\nCafé filter;1.234,5\r\nHose;2,25\r\n", "cp1252"),
        ('"Part","Price",\n"Café filter","1234,5",\nHose,"2,25",', "utf-8-sig"),
        ("Part\tPrice\nCafé filter\t1234.5\nHose\t2.25\n", "utf-16"),
        ("sep=|\nPart|Price\nCafé filter|1234.5\nHose|2.25\n", "utf-8"),
    ],
)
def test_any_locales_csv_has_the_same_cells_as_they_are_written(text, encoding):
    filter_, hose = re.findall(r"\d[\d.,]*\d", text)
    assert tables("a.CSV", text.encode(encoding)) == [
        ("", "| Part | Price |", [(2, f"| Café filter | {filter_} |"), (3, f"| Hose | {hose} |")])
    ]


def test_a_comma_that_may_mark_thousands_is_left_as_written():
    assert tables("a.csv", b"Part;Price\nHose;1,234")[0][2] == [(2, "| Hose | 1,234 |")]


def test_title_rows_and_empty_rows_do_not_hide_the_header():
    data = b"Price list, spring\n\n;\nPart;Price\n\nHose;2\n;\nPart;Price\nValve;3\n\nVAT extra."
    assert tables("a.csv", data) == [
        ("Price list, spring", "| Part | Price |", [(6, "| Hose | 2 |"), (9, "| Valve | 3 |")]),
        ("", "", [(11, "VAT extra.")]),
    ]


def test_an_unclosed_quotation_mark_is_named():
    with pytest.raises(UnreadableFileError, match="row 2"):
        tables("a.csv", b'a,b\n1,"open\n2,x\n3,y\n')


def test_stacked_tables_keep_their_own_titles_and_share_the_sheets():
    rows = [["Acme"], ["Sales 2023"], ["Region", "Units"], ["North", 1], []]
    rows += [["Staff 2022"], ["Office", "People", "Desks"], ["Porto", 2, 3]]
    assert tables("a.xlsx", workbook(rows)) == [
        ("Acme · Sales 2023", "| Region | Units |", [(4, "| North | 1 |")]),
        ("Acme · Staff 2022", "| Office | People | Desks |", [(8, "| Porto | 2 | 3 |")]),
    ]


@pytest.mark.parametrize("merged", [["A1:A2", "B1:C1", "D1:E1"], []])
def test_a_header_of_two_rows_names_each_column_in_full(merged):
    rows = [["Region", 2023, None, 2024], [None, "Sales", "Profit", "Sales", "Profit"]]
    [(_, header, body)] = tables("a.xlsx", workbook([*rows, ["North", 1, 2, 3, 4]], merged))
    assert header == "| Region | 2023 Sales | 2023 Profit | 2024 Sales | 2024 Profit |"
    assert body == [(3, "| North | 1 | 2 | 3 | 4 |")]


def test_a_label_merged_down_the_side_is_in_each_of_its_rows():
    rows = [["Zone", "Town", "Shops"], ["North", "Braga", 1], [None, "Porto", 2]]
    assert tables("a.xlsx", workbook(rows, ["A2:A3"]))[0][2][1] == (3, "| North | Porto | 2 |")


def test_cells_read_as_the_sheet_shows_them():
    row = [datetime.date(2024, 3, 1), 0.125, 42, 0.1 + 0.2, True]
    data = workbook([list("abcde"), row], formats=[("B2", "0.0%"), ("C2", "00000")])
    assert tables("a.xlsx", data)[0][2] == [(2, "| 2024-03-01 | 12.5% | 00042 | 0.3 | TRUE |")]


def test_a_formula_with_no_saved_result_is_reported():
    assert (
        "formulas"
        in read_document("a.xlsx", workbook([["a", "b"], [1, "=A2*2"]])).warnings[0].text()
    )
    assert read_document("a.xlsx", workbook([["a", "b"], [1, 2]])).warnings == []


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ('sizes,count,price\n"8,10","1,250",$12.50', "| 8,10 | 1,250 | $12.50 |"),
        ("host;load\n192.168.100.200;0,5", "| 192.168.100.200 | 0,5 |"),
        ("coffee,3.50\ntea,2.00\ncoffee,3.50", "| coffee | 3.50 |"),
        ('id\tname\n1\t"Best pump\n2\tHose\n3\tPipe 3" wide', '| 3 | Pipe 3" wide |'),
    ],
)
def test_one_odd_cell_or_row_changes_no_other(text, last_row):
    [(_, _, rows)] = tables("a.csv", text.encode())
    assert rows[-1] == (text.count("\n") + 1, last_row)


def test_a_row_without_a_value_is_not_a_new_header():
    [(_, header, rows)] = tables("a.csv", b"Item,Price\nPump,120\n\nValve,TBD\nHose,15")
    assert (header, len(rows)) == ("| Item | Price |", 3)


def test_a_label_over_every_column_becomes_the_caption():
    rows = [["Region", "2023 Sales"], ["Name", "Q1", "Q2", "Q3"], ["North", 1, 2, 3]]
    [(caption, header, _)] = tables("a.xlsx", workbook(rows, ["B1:D1"]))
    assert (caption, header) == ("2023 Sales", "| Region Name | Q1 | Q2 | Q3 |")


def test_words_under_a_merged_name_can_be_data():
    rows = [["Name", None, "City"], ["John", "Smith", "Paris"], ["Ann", "Lee", "Rome"]]
    assert len(tables("a.xlsx", workbook(rows, ["A1:B1"]))[0][2]) == 2


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("Details,Values,\nPart,Price,Count", "| Details Part | Price | Count |"),
        ("Part,Price,Count\n,$,pcs", "| Part | Price $ | Count pcs |"),
    ],
)
def test_a_second_header_row_is_not_data(top, header):
    [(_, found, rows)] = tables("a.csv", f"{top}\nHose,2.25,7".encode())
    assert (found.replace("Values ", ""), rows) == (header, [(3, "| Hose | 2.25 | 7 |")])


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1284.5, "[$€-407]#,##0.00", "€1,284.50"),
        (-7, '_("$"* #,##0_);_("$"* \\(#,##0\\)', "-$7"),
        (2.5, '0.0" kg"', "2.5 kg"),
        (0.1234, "0%", "12.34%"),
        (25000, '0,"k"', "25k"),
        (42, "00000", "00042"),
        (5551234, "000\\-0000", "5551234"),
    ],
)
def test_a_cell_has_what_its_format_gives_it_and_loses_no_digit(value, number_format, text):
    data = workbook([["Item", "Value"], ["a", value]], formats=[("B2", number_format)])
    assert tables("a.xlsx", data)[0][2] == [(2, f"| a | {text} |")]


def test_a_first_record_with_a_gap_is_no_header():
    [(_, header, rows)] = tables("a.csv", b"who,room,key\n,Attic,at the desk\nJo,Cellar,7")
    assert (header, len(rows)) == ("| who | room | key |", 2)


def test_an_empty_style_and_a_vast_merged_range_do_no_harm():
    data = edited(workbook([["Item", "Shelf"], ["bolts", "K2"]]), b"</fills>", b"<fill/></fills>")
    merge = b'</sheetData><mergeCells><mergeCell ref="C5:XFD1000000"/></mergeCells>'
    assert tables("a.xlsx", edited(data, b"</sheetData>", merge))[0][2] == [(2, "| bolts | K2 |")]


def test_a_grid_of_scattered_cells_is_refused():
    wide = ",".join(f"c{n}" for n in range(2000)) + "\na,b" * 2000
    with pytest.raises(UnreadableFileError, match="stray or merged cells"):
        read_document("a.csv", wide.encode())


@pytest.mark.parametrize("seed", range(40))
def test_no_cell_of_a_ragged_file_is_lost(seed):
    chance, serial = random.Random(seed), itertools.count(1000)
    rows = [
        [
            chance.choice(["", f"w{next(serial)}", f"w{next(serial)}", str(next(serial))])
            for _ in range(chance.choice([0, 1, 3, 3, 3, 3, 4, 5]))
        ]
        for _ in range(chance.randint(3, 12))
    ]
    text = "\n".join(map(",".join, rows))
    read = str(tables("a.csv", text.encode()))
    assert [cell for row in rows for cell in row if cell not in read] == []
