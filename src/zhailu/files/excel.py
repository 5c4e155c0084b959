"""Reading .xlsx and .xls."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns, MergedText
from zhailu.files.office import check_container, damaged, locked
from zhailu.files.tables import Row, table_records
from zhailu.results import Cell, Record

_SHORTEST_RECORD = 20
"""A hidden sheet of shorter texts is a list of choices, and not worth a message."""
_EXACT_BELOW = 10**15
"""Excel keeps 15 digits of a number."""


def read_excel(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    try:
        check_container(stream, name)
        workbook = CalamineWorkbook.from_filelike(stream)  # By content, since extensions are often wrong.
        alone = len(workbook.sheet_names) == 1
        for about in workbook.sheets_metadata:
            place = f"{name}#{about.name}"
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            if about.visible == SheetVisibleEnum.Visible:
                yield from _records(sheet, place, columns, alone)
            elif any(
                len(record.text) >= _SHORTEST_RECORD for record in islice(_records(sheet, place, columns, alone), 20)
            ):
                error = ZhailuError("hidden-sheet", f"{place}: a hidden sheet, so not read; unhide it to have it read")
                yield Record("", source=place, error=error)
    except PasswordError:
        raise locked(name) from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise ZhailuError(
                "file-too-large", f"{name}: a sheet spans over 100 million cells; delete stray cells"
            ) from None
        raise damaged(name, "an Excel workbook") from None


def _records(sheet: CalamineSheet, place: str, columns: Columns, alone: bool) -> Iterator[Record]:
    try:
        yield from table_records(_rows(sheet, place), columns, place, alone=alone)
    except ZhailuError as error:
        yield Record("", source=place, error=error)


def _rows(sheet: CalamineSheet, place: str) -> Iterator[Row]:
    """A cell that is merged downwards counts in each of its rows."""
    if sheet.start is None:
        return
    margin: list[Cell] = [""] * sheet.start[1]
    merged_from: dict[int, dict[int, int]] = defaultdict(dict)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        merged_from[top][column] = bottom
    carried: dict[int, tuple[int, Cell]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        cells = margin + [value.replace("\r\n", "\n") if isinstance(value, str) else _cell(value) for value in values]
        if any(cell != "" for cell in cells):
            for column, (bottom, cell) in carried.items():
                if number <= bottom:
                    cells[column] = MergedText(cell) if isinstance(cell, str) else cell
        carried.update({c: (bottom, cells[c]) for c, bottom in merged_from.get(number, {}).items() if c < len(cells)})
        yield f"{place}!{number + 1}", cells


def _cell(value: object) -> Cell:
    """Numbers long enough to be phones or IDs become text; one that Excel has rounded shows that it was."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if abs(value) >= _EXACT_BELOW:
            return f"{value:.14E}"
        if value == int(value):
            return int(value) if abs(value) < 10**8 else str(int(value))
        return value
    if isinstance(value, datetime):
        return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return str(value)
