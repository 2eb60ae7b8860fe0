"""From a table's cells to its meaning: types, units, group names and total rows."""
