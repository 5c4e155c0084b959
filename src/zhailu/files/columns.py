"""A row's cells to a record: the columns that hold its text, its id and its report time."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from zhailu.errors import ZhailuError
from zhailu.results import Cell, Note, Record
from zhailu.values.reading import compact
from zhailu.values.times import read_moment

_ID_TITLES = ("ID", "警情编号", "接警编号", "接警单号", "案件编号", "编号", "序号")
_SCIENTIFIC = re.compile(r"\d(\.\d+)?[Ee]\+(1\d|09)")
_ROUNDED_ID = re.compile(r"[1-9]\d{5}(19|20)\d{7}000")


class ColumnNeeded(ZhailuError):
    titles: Sequence[str] = ()


class MergedText(str):
    """Text that a row shares with the row above, through a merged cell."""


@dataclass(frozen=True, slots=True)
class Columns:
    """The columns that the user named."""

    text: tuple[str, ...] = ()
    report_time: str | None = None

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.text, self.report_time) if self.report_time else self.text


def find_title(name: str, titles: list[str], place: str) -> str:
    """Titles match whatever their width, case and spaces."""
    if name in titles:
        return name
    for title in titles:
        if compact(title) == compact(name):
            return title
    raise ZhailuError("column-not-found", f"{place}: no column is called {name}; the columns are {', '.join(titles)}")


@dataclass(frozen=True, slots=True)
class Layout:
    """Where one table keeps what."""

    text: tuple[str, ...]
    id: str | None
    report_time: str | None

    @classmethod
    def of(cls, titles: list[str], columns: Columns, place: str) -> Layout:
        by_name = {compact(title): title for title in titles}
        return cls(
            text=tuple(dict.fromkeys(find_title(name, titles, place) for name in columns.text)),
            id=next((by_name[name] for name in _ID_TITLES if name in by_name), None),
            report_time=columns.report_time and find_title(columns.report_time, titles, place),
        )

    def record(self, cells: Mapping[str, Cell], source: str) -> Record:
        """Several text columns are joined under their titles, which tell a model what a bare value is."""
        filled = {title: str(cells[title]) for title in self.text if str(cells.get(title, "")).strip()}
        text = "\n".join(f"{title}：{words}" if len(self.text) > 1 else words for title, words in filled.items())
        notes = [note for title, cell in cells.items() if (note := _damage(title, cell))]
        if filled and all(isinstance(cells[title], MergedText) for title in filled):
            text = ""  # Or its sums would be counted twice.
            notes.append(Note("same-as-above", None, "正文与上一行合并，摘录结果见上一行"))
        elif not text:
            notes.append(Note("empty-text", None, "这一行没有可摘录的文字"))
        reported_at: datetime | None = None
        if self.report_time and not (reported_at := read_moment(str(cells.get(self.report_time, "")))):
            notes.append(Note("report-time-unreadable", None, f"“{self.report_time}”不是完整的日期，未用来推算时间"))
        identifier = cells.get(self.id or "", "")
        return Record(
            text, str(identifier) if identifier != "" else None, source, reported_at, dict(cells), tuple(notes)
        )


def _damage(title: str, cell: Cell) -> Note | None:
    if isinstance(cell, str) and len(cell) < 25:
        if _SCIENTIFIC.fullmatch(cell.strip()):
            return Note("number-damaged", None, f"“{title}”已被 Excel 存成数字，末几位已丢失，请查原件")
        if _ROUNDED_ID.fullmatch(cell.strip()):
            return Note("id-maybe-damaged", None, f"“{title}”以 000 结尾，可能已被 Excel 当作数字改写")
    return None
