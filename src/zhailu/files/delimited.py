"""Reading .csv and .tsv."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.tables import Row, table_records
from zhailu.results import Record
from zhailu.text import decoded, require_text

_SEPARATORS = ",\t;|"
_LONGEST_CELL = 10_000_000
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')


def read_delimited(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with decoded(stream) as file:
        opening = list(islice(file, 200))
        require_text("".join(opening[:1]), name)
        if opening and (stated := re.fullmatch(r'"?sep=(.)"?\n', opening[0])):  # Excel's own hint.
            separator, opening[0] = stated[1], "\n"
        else:
            preferred = (
                sorted(_SEPARATORS, key=lambda mark: mark != "\t") if name.lower().endswith(".tsv") else _SEPARATORS
            )
            separator = max(preferred, key=lambda mark: _evenness(opening, mark))
        yield from table_records(_rows(chain(opening, file), separator, name), columns, name)


def _evenness(lines: list[str], separator: str) -> int:
    """How many rows share one width of two cells or more, if most do."""
    widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=separator) if any(cells))
    rows = max((count for width, count in widths.items() if width > 1), default=0)
    return rows if rows * 3 > widths.total() else 0


def _rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    number = 0
    while True:
        number += 1
        source, first_line = f"{name}#{number}", reader.line_num + 1
        try:
            if (cells := next(reader, None)) is None:
                return
            require_text("".join(cells), f"{name}, line {first_line}")
            yield source, [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in cells]
        except ZhailuError as error:
            yield source, error
        except csv.Error as error:
            place = (
                f"line {first_line}" if reader.line_num == first_line else f"lines {first_line} to {reader.line_num}"
            )
            yield source, ZhailuError("broken-csv", f"{name}, {place}: broken quotation marks ({error})")
