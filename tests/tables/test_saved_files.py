"""A workbook is ready to read: widths, wrapping, a frozen header, real dates, and its language."""

from datetime import date, datetime

import openpyxl

from tests.support.fakes import asking

NOTE = "很长的备注" * 30
ORDERS = f"日期,月份,金额,备注\n2025年3月4日,2025年3月,10,{NOTE}\n1850年4月5日,2025年4月,20,无事\n"


def test_rows_in_excel(tmp_path):
    with asking(tmp_path, {"订单.csv": ORDERS}) as ask:
        ask.client.save_table(ask("金额的总和是多少"), tmp_path / "rows.xlsx", rows=True)
    sheet = openpyxl.load_workbook(tmp_path / "rows.xlsx").active
    header, first, second = sheet.values
    assert header[-2:] == ("出处", "行号")
    assert (first[0], first[1]) == (datetime(2025, 3, 4), "2025年3月")
    assert second[0] == date(1850, 4, 5).isoformat()  # Excel has no such day.
    assert (sheet.freeze_panes, sheet["D2"].alignment.wrap_text) == ("B2", True)
    assert [sheet.column_dimensions[name].width for name in "ACD"] == [12, 8, 60]
