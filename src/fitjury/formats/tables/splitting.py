"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Iterator, Sequence

from fitjury.basics.errors import InputError, quoted
from fitjury.formats.tables.numbers import is_number

SPACES = " "
WIDE_GAPS = "  "  # Aligned columns whose cells may hold single spaces.
SEPARATORS = (",", ";", "\t", "|", SPACES, WIDE_GAPS)

# Spreadsheets write errors as #N/A or #DIV/0!, and those are cells, not comments.
COMMENT = re.compile(r"\s*#(?!N/A|NV\b|[A-Z/0]+[!?])")
_CELL = {
    # A unit in brackets belongs to the word before it.
    SPACES: re.compile(r'"[^"]*"|[^\s\d.+-]\S*(?: (?:\([^()]*\)|\[[^\[\]]*\]))?|\S+'),
    WIDE_GAPS: re.compile(r"\S+(?: \S+)*"),
}


def split(
    source: str, lines: Sequence[str], numbers: Sequence[int], separator: str, *, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells."""
    if separator in _CELL:
        for number, line in zip(numbers, lines, strict=True):
            yield number, _split_at_spaces(line, separator)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0  # A quoted cell may go on over several lines.
    try:
        for cells in reader:
            yield numbers[start], _uncommented(cells) if "#" in lines[start] else cells
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{source}, line {numbers[start]}: {quoted(lines[start])} cannot be split into cells "
            f"({error}). Check that its quotes are closed."
        ) from None


def _split_at_spaces(line: str, separator: str) -> list[str]:
    if separator == SPACES and not any(mark in line for mark in '"([#'):
        return line.split()
    cells = _CELL[separator].findall(line)
    end = next((i for i, cell in enumerate(cells) if cell[:2] in ("#", "# ") and i), len(cells))
    return _uncommented([cell.strip('"') for cell in cells[:end]])


def _uncommented(cells: list[str]) -> list[str]:
    """Without the comment that follows a number. In text, such as `run #3`, a `#` is text."""
    for i, cell in enumerate(cells):
        before, mark, _ = cell.partition("#")
        if mark and is_number(before):
            return [*cells[:i], before]
    return cells
