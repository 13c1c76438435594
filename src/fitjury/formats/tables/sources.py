"""Choosing the reader for a table or a matrix."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from fitjury.basics import limits
from fitjury.basics.arrays import Array
from fitjury.basics.errors import InputError
from fitjury.formats.tables.astronomy import read_with_astropy
from fitjury.formats.tables.opening import read_array, read_arrays, require_file
from fitjury.formats.tables.in_memory import table_in_memory
from fitjury.formats.tables.spreadsheet import read_workbook
from fitjury.formats.tables.table import Table, too_many_rows
from fitjury.formats.tables.text import read_text

_FITS = (".fits", ".fit", ".fts", ".fits.gz")
_UNREAD = (".xls", ".ods", ".numbers", ".parquet", ".json", ".mat", ".pkl", ".gz", ".zip")


def read_table(source: Any, *, needs_header: bool = True) -> Table:
    """A table from a path, a mapping of arrays, a structured array or a data frame."""
    if not isinstance(source, str | os.PathLike):
        return table_in_memory(source, "data")
    return _read_file(Path(source), limits.ROWS, needs_header=needs_header)


def _read_file(path: Path, most_rows: int, *, needs_header: bool) -> Table:
    require_file(path)
    name = path.name.lower()
    if name.endswith((".xlsx", ".xlsm")):
        return read_workbook(path, needs_header=needs_header)
    if name.endswith((".ecsv", *_FITS)):
        return read_with_astropy(path, "FITS" if name.endswith(_FITS) else "ECSV")
    if name.endswith(".npz"):
        arrays = read_arrays(path)
        first = next(iter(arrays.values()), None)
        return table_in_memory(
            first if len(arrays) == 1 and _has_fields(first) else arrays, str(path)
        )
    if name.endswith(".npy"):
        array = read_array(path)
        return (
            table_in_memory(array, str(path))
            if needs_header or _has_fields(array)
            else _unnamed(array, str(path))
        )
    if name.endswith(_UNREAD):
        raise InputError(f"{path}: `{path.suffix}` files are not read. Save it as CSV or xlsx.")
    return read_text(path, most_rows, needs_header=needs_header)


def _has_fields(array: Array | None) -> bool:
    return array is not None and array.dtype.names is not None


def _unnamed(array: Array, source: str) -> Table:
    if array.ndim != 2:
        raise InputError(f"{source}: it has shape {array.shape}. Give rows and columns.")
    return Table(source, ("",) * array.shape[1], list(array.T), range(len(array)), "index")


def read_matrix(source: Any) -> Array:
    """A square matrix of finite numbers, from a path or an array."""
    most = limits.COVARIANCE_ROWS
    if isinstance(source, str | os.PathLike):
        table = _read_file(Path(source), most, needs_header=False)
    else:
        try:
            table = _unnamed(np.asanyarray(source).view(np.ma.MaskedArray), "the matrix")
        except InputError:
            raise
        except ValueError:
            raise InputError("the matrix: its rows differ in length. Make it square.") from None
    if len(table) > most:
        raise too_many_rows(table.source, most)
    rows, width = len(table), len(table.names)
    if width == rows + 1 and any(table.names) and not table.names[0]:  # labels, at the left
        return np.column_stack([table.numbers(i) for i in range(1, width)])
    matrix = np.column_stack([table.numbers(i) for i in range(width)])
    # A data frame with no names of its own is saved with 0, 1, 2... for a header.
    if rows == width + 1 and np.array_equal(matrix[0], np.arange(width)):
        return matrix[1:]
    if rows != width:
        raise InputError(
            f"{table.source}: it has {rows} rows and {width} columns. Give a square matrix, "
            "with a row and a column for each point."
        )
    return matrix
