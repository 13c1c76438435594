"""Tables of numbers, as people save them."""

from fitjury.formats.tables.sources import read_matrix, read_table
from fitjury.formats.tables.table import Table
from fitjury.formats.tables.writing import write_table

__all__ = ["Table", "read_matrix", "read_table", "write_table"]
