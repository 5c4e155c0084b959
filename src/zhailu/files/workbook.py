"""Writing .xlsx."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from zhailu.files.journal import Journal
from zhailu.files.sheet import EXCEL_ROWS, Sheet, doubtful_fields, fit, way_out
from zhailu.forms.definition import Form
from zhailu.results import Cell

_WIDTHS = {"place": 32, "time": 22, "id_number": 22, "phone": 15, "gender": 8, "text": 16}
_WIDEST = 60
_WRAPPED = range(21, 300)
"""Lengths that are shown whole, on several lines. A transcript would make its row fill the screen."""


class _Pages:
    """A table that goes on in a further sheet when Excel's rows run out."""

    def __init__(
        self, workbook: Any, name: str, titles: Sequence[str], widths: Sequence[int], first_field: int
    ) -> None:
        self._workbook, self._name, self._titles, self._widths = workbook, name, titles, widths
        heading = {"bold": True, "bottom": 1, "valign": "vcenter"}
        original, ours = (workbook.add_format({**heading, "bg_color": colour}) for colour in ("#E7E6E6", "#DDEBF7"))
        self._headings = {column: original if column < first_field else ours for column in range(len(titles))}
        self._text = workbook.add_format({"num_format": "@"})  # A clerk's correction of an ID then stays text too.
        self._number = workbook.add_format({"align": "right"})  # Any format of its own, or it takes the column's.
        self._wrapped = workbook.add_format({"text_wrap": True})
        self._first_field = first_field
        self._count = 0
        self._open_page()

    def _open_page(self) -> None:
        self._count += 1
        self._sheet = self._workbook.add_worksheet(self._name + (f"（续{self._count - 1}）" if self._count > 1 else ""))
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, width, self._text if column >= self._first_field else None)
        self._sheet.freeze_panes(1, 0)
        self._sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self._row = 0
        self.add(self._titles, self._headings)

    def add(self, cells: Sequence[Cell], formats: Mapping[int, Any]) -> None:
        if self._row == EXCEL_ROWS:
            self.finish()
            self._open_page()
        sheet, row = self._sheet, self._row
        for column, cell in enumerate(cells):
            style = formats.get(column)
            if not isinstance(cell, str):
                sheet.write_number(row, column, cell, style or self._number)
            elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own XML.
                sheet.write_rich_string(row, column, cell[:1], self._wrapped, cell[1:])
            elif cell:
                sheet.write_string(row, column, cell, style or (self._wrapped if len(cell) in _WRAPPED else None))
            elif style:
                sheet.write_blank(row, column, None, style)
        self._row += 1

    def finish(self) -> None:
        self._sheet.autofilter(0, 0, self._row - 1, len(self._titles) - 1)


def write_workbook(journal: Journal, form: Form, path: Path) -> None:
    sheet = Sheet.of(form, journal.tally)
    # Rows wait on disk in the job's own private folder, not in the machine's temporary one.
    workbook = Workbook(
        path, {"constant_memory": True, "tmpdir": journal.folder, "use_zip64": journal.path.stat().st_size > 2**30}
    )
    tinted, failed = (workbook.add_format({"bg_color": colour, "text_wrap": True}) for colour in ("#FFF2CC", "#F8CBAD"))
    percent = workbook.add_format({"num_format": "0%"})
    results = _Pages(workbook, "摘录结果", sheet.titles(), _widths(sheet, journal), sheet.first_field)
    failures = _Pages(workbook, "失败记录", ["来源", "原因与办法", "详情"], [36, 48, 90], 0)
    column_of = {name: sheet.first_field + n for n, name in enumerate(form.fields)}
    status_column = sheet.first_field + len(form.fields) + 1
    for line in journal:
        formats = {column_of[name]: tinted for name in doubtful_fields(line)}
        formats[status_column + 1] = percent
        if line["needs_review"]:
            formats[status_column] = failed if "error" in line else tinted
        results.add(sheet.row(line), formats)
        if "error" in line:
            failures.add([line["source"] or "", way_out(line), fit(line["error"]["message"])], {})
    results.finish()
    failures.finish()
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _widths(sheet: Sheet, journal: Journal) -> list[int]:
    """The original columns are sized to their first rows."""
    rows = [sheet.titles(), *(sheet.row(line) for line, _ in zip(journal, range(50), strict=False))]
    sized = [max(len(str(cell).encode("gb18030")) for cell in column) + 4 for column in zip(*rows, strict=True)]
    fields = enumerate(sheet.form.fields.values(), sheet.first_field)
    for column, field in fields:
        sized[column] = min(max(sized[column], _WIDTHS.get(field.kind, 12)), 40)
    return [min(width, _WIDEST) for width in sized]
