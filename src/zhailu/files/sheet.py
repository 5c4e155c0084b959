"""Results as the rows of a sheet, for .xlsx and .csv alike."""

import re
from dataclasses import dataclass

from zhailu.files.journal import Tally
from zhailu.forms.definition import Form
from zhailu.forms.doubt import SURE_FROM
from zhailu.results import Cell, Line

EXCEL_ROWS = 1_048_576
EXCEL_CELL_UNITS = 32_767
_SUM = re.compile(r"[0-9]+(\.[0-9]+)?")  # A clerk may have typed 不详.
_CUT = "……【超出 Excel 单元格上限，后文未显示】"

# Messages are in English; this is what the clerk who opens the sheet can do.
_WAYS_OUT = {
    "scanned": "是扫描件或图片，请先做文字识别（OCR），或改用 Word 原件",
    "file-password": "文件有密码，请另存一份不带密码的",
    "old-format": "是旧格式，请另存为 .docx 或 .xlsx",
    "file-damaged": "文件已损坏或格式不符，请打开后另存",
    "file-not-found": "找不到这个文件",
    "file-unreadable": "无法打开这个文件，请检查权限",
    "file-too-large": "文件太大，请拆分",
    "record-too-long": "这条记录太长，请拆分",
    "not-text": "文字编码无法识别，请另存为 UTF-8",
    "column-needed": "无法确定哪一列是正文，请指定正文列（命令行用 --column）",
    "column-not-found": "找不到指定的列",
    "own-output": "这是以前的摘录结果，没有再读",
    "hidden-sheet": "隐藏的工作表没有读；需要的话请先取消隐藏",
    "no-records": "里面没有内容",
    "bad-form": "现在的模型不能填写这张表单",
    "ragged-row": "这一行比表头多出几格，请用 Excel 打开后另存为 .xlsx",
    "unknown-format": "不支持这种文件",
}


def way_out(line: Line) -> str:
    return _WAYS_OUT.get(line["error"]["code"], "这条记录的格式有误")


def doubtful_fields(line: Line) -> set[str]:
    if line.get("confirmed"):
        return set()
    unsure = {name for name, values in line["fields"].items() if any(value["score"] < SURE_FROM for value in values)}
    return unsure | {note["field"] for note in line["notes"] if note["field"]}


def status(line: Line) -> str:
    return (
        "失败" if "error" in line else "需复核" if line["needs_review"] else "已确认" if line.get("confirmed") else ""
    )


@dataclass(frozen=True)
class Sheet:
    """The original columns, then the form's fields, then notes."""

    form: Form
    originals: list[str]
    with_text: bool

    @classmethod
    def of(cls, form: Form, tally: Tally) -> Sheet:
        return cls(form, list(tally.titles), tally.text_outside_columns)

    @property
    def first_field(self) -> int:
        return len(self.originals) + 2 * self.with_text

    def titles(self) -> list[str]:
        own = [
            *(["记录编号", "原文"] if self.with_text else []),
            *(field.column for field in self.form.fields.values()),
        ]
        own += ["提示", "状态", "出错可能", "来源"]
        return self.originals + [f"{title}（摘录）" if title in self.originals else title for title in own]

    def row(self, line: Line) -> list[Cell]:
        columns, fields = line.get("columns", {}), line["fields"]
        cells: list[Cell] = [columns.get(title, "") for title in self.originals]
        if self.with_text:
            cells += ["" if line["id"] is None else str(line["id"]), line["text"]]
        for name, field in self.form.fields.items():
            values = [value["value"] for value in fields.get(name, ())]
            is_sum = field.kind == "money" and len(values) == 1 and len(values[0]) < 15 and _SUM.fullmatch(values[0])
            cells.append(_number(values[0]) if is_sum else "；".join(values))
        notes = [note["message"] for note in line["notes"]]
        if "error" in line:
            notes.append(f"{way_out(line)}（{line['error']['message']}）")
        fitted = [fit(cell) for cell in cells]
        if fitted != cells:
            notes.insert(0, "有单元格超出 Excel 的字数上限，未能显示全文；摘录用的是全文")
        return [*fitted, fit("\n".join(notes)), status(line), line["doubt"], line["source"] or ""]


def _number(digits: str) -> Cell:
    return float(digits) if "." in digits else int(digits)


def fit(cell: Cell) -> Cell:
    """Excel counts a cell's length in UTF-16 units."""
    if not isinstance(cell, str) or len(cell) * 2 <= EXCEL_CELL_UNITS:
        return cell
    units = cell.encode("utf-16-le")
    if len(units) <= 2 * (EXCEL_CELL_UNITS - 1):  # One is left for the mark that keeps a .csv cell text.
        return cell
    return units[: 2 * (EXCEL_CELL_UNITS - 1 - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
