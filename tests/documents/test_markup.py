from citewise.documents.markup import typed


def test_cells_are_named_by_their_columns():
    table = "Intro.\n| Setting | Default |\n|---|:-:|\n| `depth` | 4 |\n| width | |"
    assert typed(table).as_prose() == "Intro.\nSetting: depth, Default: 4.\nSetting: width."


def test_rows_without_a_header_are_left_alone():
    rows = "| a | 1 |\n| b | 2 |\n| c | 3 |"
    assert typed(rows).as_prose() == rows
