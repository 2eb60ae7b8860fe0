"""Finding a table's shape: its rows, header and caption."""
