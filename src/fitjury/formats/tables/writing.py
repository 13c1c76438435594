"""Writing numbers as text that reads back exactly."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from fitjury.basics.arrays import Array

_ROWS_AT_ONCE = 10_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(path: Path, columns: Mapping[str, Array]) -> None:
    """A CSV file whose header no spreadsheet will run as a formula."""
    header = [
        f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name for name in columns
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(header)
        write_rows(file, list(columns.values()), ",")


def write_rows(file: TextIO, columns: Sequence[Array], separator: str) -> None:
    """Each number in the shortest form that reads back exactly."""
    values = np.column_stack(columns).astype(float, copy=False)
    row = separator.join(["%r"] * values.shape[1]) + "\n"
    for start in range(0, len(values), _ROWS_AT_ONCE):
        block = values[start : start + _ROWS_AT_ONCE]
        file.write(row * len(block) % tuple(block.ravel().tolist()))
