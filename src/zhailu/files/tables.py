"""What spreadsheets and delimited text share: finding the header and the narrative column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile, zip_longest
from statistics import mean

from xlsxwriter.utility import xl_col_to_name

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns, Layout
from zhailu.results import Cell, Record
from zhailu.values.reading import as_written, compact

Row = tuple[str, Sequence[Cell] | ZhailuError]
"""Its source, and its cells or why they could not be read."""

_SAMPLE_ROWS = 200
_LONGEST_TITLE = 24
_NARRATIVE_TITLE = re.compile(
    r"TEXT|CONTENT|NARRATIVE|正文|原文|文本|笔录|.{0,4}(内容|案情|警情|描述|详情|摘要|经过)(\(.*\))?"
)
_DATA = re.compile(r"[-+\d\s./:E]+|.*\d{5}.*|.*[，。].*")
_HAN = re.compile("[一-鿿]")


def table_records(rows: Iterable[Row], columns: Columns, place: str) -> Iterator[Record]:
    """Rows above the header are titles. Empty rows and repeats of the header are passed over."""
    rows = (row for row in rows if isinstance(row[1], ZhailuError) or any(str(cell).strip() for cell in row[1]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    readable = {n: cells for n, (_, cells) in enumerate(sample) if not isinstance(cells, ZhailuError)}
    at = _header_row(readable, columns)
    header = readable[at] if at is not None else []
    first = 0 if at is None else at + 1
    body = [cells for n, cells in readable.items() if n >= first]
    titles = _titles(header or [""] * max(map(len, body), default=0))
    if body and not columns.text:
        columns = replace(columns, text=(_narrative(titles, body, place),))
    layout = Layout.of(titles, columns if body else Columns(), place)

    unreadable_above = (row for row in sample[:first] if isinstance(row[1], ZhailuError))
    for source, cells in chain(unreadable_above, sample[first:], rows):
        if isinstance(cells, ZhailuError):
            yield Record("", source=source, error=cells)
        elif header and any(str(cell).strip() for cell in cells[len(titles) :]):
            message = f"{source}: more cells than the header has; put text that holds the separator in quotes"
            kept = dict(zip(_titles([*header, *[""] * (len(cells) - len(header))]), cells, strict=True))
            yield Record("", source=source, columns=kept, error=ZhailuError("ragged-row", message))
        elif cells != header:
            names = titles if header or len(cells) <= len(titles) else _titles([""] * len(cells))
            row = zip_longest(names, cells[: len(names)], fillvalue="")
            # A column with no title is kept only where it holds something.
            yield layout.record({name: cell for name, cell in row if cell != "" or not name.startswith("列")}, source)


def _filled(cells: Sequence[Cell]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def _header_row(rows: dict[int, Sequence[Cell]], columns: Columns) -> int | None:
    """Among the rows before the first that is full of data, the one that names the text column, or else the fullest."""
    wanted = set(map(compact, columns.text))
    for n, cells in islice(rows.items(), 30):
        if wanted and wanted <= set(map(compact, _filled(cells))):
            return _lowest_tier(rows, n)
    most = max((len(_filled(cells)) for cells in rows.values()), default=0)
    full = [n for n, cells in rows.items() if len(_filled(cells)) * 2 > most or _names_narrative(cells)]
    labels = list(takewhile(lambda n: _is_labels(rows[n]), full))
    named = [n for n in labels if _names_narrative(rows[n])]
    if not (candidates := named or labels):
        return None
    return _lowest_tier(rows, max(candidates, key=lambda n: len(_filled(rows[n]))))


def _lowest_tier(rows: dict[int, Sequence[Cell]], header: int) -> int:
    """Of a header in two tiers, whose plain titles are merged down through both."""
    below = rows.get(header + 1, [])
    repeats = any(upper == lower != "" for upper, lower in zip(rows[header], below, strict=False))
    return header + 1 if repeats and _is_labels(below) else header


def _is_labels(cells: Sequence[Cell]) -> bool:
    return all(len(text) <= _LONGEST_TITLE and not _DATA.fullmatch(text) for text in _filled(cells))


def _names_narrative(cells: Sequence[Cell]) -> bool:
    return any(_NARRATIVE_TITLE.fullmatch(compact(text)) for text in _filled(cells) if len(text) <= _LONGEST_TITLE)


def _titles(header: Sequence[Cell]) -> list[str]:
    titles: dict[str, None] = {}
    for n, cell in enumerate(header):
        title = as_written(str(cell)) or f"列{xl_col_to_name(n)}"
        titles[f"{title}（列{xl_col_to_name(n)}）" if title in titles else title] = None
    return list(titles)


def _narrative(titles: list[str], body: list[Sequence[Cell]], place: str) -> str:
    """The one column of prose. With two, such as the report and its outcome, the user must choose."""
    lengths = {
        str(title): mean(len(_HAN.findall(str(cell))) for cell in cells if cell != "")
        for title, *cells in zip_longest(titles, *body, fillvalue="")
        if title and any(cell != "" for cell in cells)
    }
    if len(lengths) == 1:
        return next(iter(lengths))
    longest = max(lengths.values())
    rivals = [title for title, length in lengths.items() if length * 2 >= longest]
    named = [title for title in lengths if _NARRATIVE_TITLE.fullmatch(compact(title)) and lengths[title] * 4 >= longest]
    if len(named) == 1 and named[0] in rivals and all(lengths[title] < 20 for title in rivals if title not in named):
        return named[0]
    if len(rivals) == 1 and longest >= 20 and set(named) <= set(rivals):
        return rivals[0]
    listed = ", ".join(titles)
    raise ZhailuError(
        "column-needed", f"{place}: say which column holds the text with --column; the columns are {listed}"
    )
