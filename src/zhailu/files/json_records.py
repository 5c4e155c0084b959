"""Reading .jsonl and .json. A record is a string, or an object with `text` and perhaps `id`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns, Layout
from zhailu.results import Cell, Record
from zhailu.text import decoded, require_text, without_surrogates

_LONGEST_LINE = 20_000_000


def read_json_lines(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    with decoded(stream) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            source, place = f"{name}#{number}", f"{name}, line {number}"
            try:
                if len(line) == _LONGEST_LINE:
                    while line and not line.endswith("\n"):
                        line = file.readline(_LONGEST_LINE)
                    raise ZhailuError(
                        "record-too-long", f"{place}: past the limit of {_LONGEST_LINE:,} characters a line"
                    )
                # Files that were joined end to end have a byte-order mark in the middle.
                if line := line.lstrip("\ufeff").strip():
                    yield item_record(_parsed(require_text(line, place), name, number), source, place, columns)
            except ZhailuError as error:
                yield Record("", source=source, error=error)


def read_json(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    """An array of records, one record, or an object that holds one array of them."""
    with decoded(stream) as file:
        document = _parsed(require_text(file.read(), name), name, 1)
    if isinstance(document, dict) and document.keys().isdisjoint(columns.text or ("text",)):
        arrays = [value for value in document.values() if isinstance(value, list)]
        document = arrays[0] if len(arrays) == 1 else document
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        yield item_record(item, f"{name}#{number}", f"{name}, item {number}", columns)


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        cause = "more than one JSON value; one record a line is .jsonl" if error.msg == "Extra data" else error.msg
        place = f"{name}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise ZhailuError("broken-json", f"{place}: not valid JSON ({cause})") from None
    except RecursionError, ValueError:
        raise ZhailuError("broken-json", f"{name}, line {first_line}: JSON too deep, or a number too long") from None


def item_record(item: Any, source: str, place: str, columns: Columns) -> Record:
    if isinstance(item, str):
        return Record(without_surrogates(item), source=source)
    if not isinstance(item, dict):
        return Record("", source=source, error=ZhailuError("no-text", f"{place}: expected an object with text"))
    cells: dict[str, Cell] = {
        without_surrogates(key): _cell(value) for key, value in item.items() if not isinstance(value, dict | list)
    }
    identifier = item["id"] if type(item.get("id")) is int else str(cells.get("id", "")) or None
    try:
        if not columns.text and not isinstance(item.get("text"), str):
            keys = ", ".join(cells)
            raise ZhailuError("no-text", f'{place}: no "text" string; name another key with --column (it has {keys})')
        record = Layout.of(list(cells), replace(columns, text=columns.text or ("text",)), place).record(cells, source)
    except ZhailuError as error:
        return Record("", identifier, source, columns=cells, error=error)
    if not columns.text:
        notes = tuple(note for note in record.notes if note.code != "empty-text")
        others = {key: cell for key, cell in cells.items() if key not in ("id", "text")}
        record = replace(record, text=str(cells["text"]), columns=others, notes=notes)
    return replace(record, id=record.id if identifier is None else identifier)


def _cell(value: str | float | None) -> Cell:
    if value is None or value != value:  # NaN is how tables write an empty number.
        return ""
    if isinstance(value, str):
        return without_surrogates(value)
    return value if not isinstance(value, bool) and abs(value) < 10**8 else json.dumps(value)
