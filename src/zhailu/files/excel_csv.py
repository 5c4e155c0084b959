"""Writing a .csv that Excel opens rightly and safely."""

import csv
import re
from pathlib import Path

from zhailu.files.journal import Journal
from zhailu.files.sheet import Sheet
from zhailu.forms.definition import Form
from zhailu.results import Cell

_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]")
# Long numbers lose digits, a leading zero goes, and 1995-03 or 3月5日 is given a day or a year.
_REWRITTEN = re.compile(r"\d{9,}|0\d+|\d+[Ee]\+?\d+|\d+\.\d+[Ee]\+\d+|\d+[-/:年月][-/:年月日时分秒\d. ]*")


def write_csv(journal: Journal, form: Form, path: Path) -> None:
    sheet = Sheet.of(form, journal.tally)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoting all text keeps a cell whole where Excel also splits at semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_kept_as_text, sheet.titles()))
        writer.writerows(map(_kept_as_text, sheet.row(line)) for line in journal)


def _kept_as_text(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    if _FORMULA.match(cell):
        return "'" + cell
    return cell + "\t" if _REWRITTEN.fullmatch(cell) else cell
