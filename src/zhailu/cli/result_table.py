"""A result as a table in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from zhailu.cli.terminal import printable
from zhailu.files.sheet import doubtful_fields, status
from zhailu.forms.definition import Form
from zhailu.results import Line


def print_result(line: Line, form: Form, console: Console) -> None:
    heading = [line["id"], line["source"], form.title, f"出错可能 {line['doubt']:.0%}", status(line)]
    console.print(Text(printable("  ".join(str(part) for part in heading if part not in (None, ""))), style="bold"))
    columns = (Column(title, overflow="fold") for title in ("栏目", "值", "原文", "位置", "把握"))
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    doubtful = doubtful_fields(line)
    for name, field in form.fields.items():
        rows = [
            (v["value"], "" if v["text"] == v["value"] else v["text"], f"{v['start']}:{v['end']}", f"{v['score']:.2f}")
            for v in line["fields"].get(name, ())
        ]
        for n, row in enumerate(rows or [("", "", "", "")]):
            cells = (Text(printable(cell)) for cell in ("" if n else field.column, *row))
            table.add_row(*cells, style="yellow" if name in doubtful else None)
    console.print(table)
    for note in line["notes"]:
        console.print(Text(printable(f" ! {note['message']}"), style="yellow"))
    console.print()
