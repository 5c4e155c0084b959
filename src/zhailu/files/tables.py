"""What spreadsheets and delimited text share: rows to records, and finding the narrative column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from statistics import mean

from zhailu.errors import ZhailuError
from zhailu.files.columns import ColumnNeeded, Columns, Layout
from zhailu.files.headers import chinese_length, filled, find_header, names_narrative, titles_of
from zhailu.results import Cell, Record

Row = tuple[str, Sequence[Cell] | ZhailuError]
"""Its source, and its cells or why they could not be read."""

_SAMPLE_ROWS = 200
_OUTCOME_TITLE = re.compile("处置|处警|处理|出警|反馈|结果|意见")
_OWN_TITLES = ["提示", "状态", "出错可能", "来源"]


def table_records(rows: Iterable[Row], columns: Columns, place: str, *, alone: bool = True) -> Iterator[Record]:
    """Rows above the header are titles. Empty rows and repeats of the header are passed over.

    A sheet that is not `alone` in its workbook may be a cover: it needs Chinese text, and prose or a title to say so.
    """
    rows = (row for row in rows if isinstance(row[1], ZhailuError) or filled(row[1]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    readable = {n: cells for n, (_, cells) in enumerate(sample) if not isinstance(cells, ZhailuError)}
    header, first = find_header(readable, columns.text)
    body = [cells for n, cells in readable.items() if n >= first]
    if not alone and not any(chinese_length(text) for cells in body for text in filled(cells)):
        return
    titles = titles_of(header, max(map(len, body), default=0))
    if body and not columns.text:
        columns = replace(columns, text=(_narrative(titles, body, place, alone),))
    layout = Layout.of(titles, columns if body else Columns(), place)

    unreadable_above = (row for row in sample[:first] if isinstance(row[1], ZhailuError))
    for source, cells in chain(unreadable_above, sample[first:], rows):
        if isinstance(cells, ZhailuError):
            yield Record("", source=source, error=cells)
        elif cells != header:
            names = titles if len(cells) <= len(titles) else titles_of(header, len(cells))
            # A column with no title is kept only where it holds something.
            row = {
                str(n): cell
                for n, title, cell in zip_longest(names, header, cells, fillvalue="")
                if title or cell != ""
            }
            if header and filled(cells[len(header) :]):
                message = f"{source}: more cells than the header has; put text that holds the separator in quotes"
                yield Record("", source=source, columns=row, error=ZhailuError("ragged-row", message))
            else:
                yield layout.record(row, source)


def _narrative(titles: list[str], body: list[Sequence[Cell]], place: str, alone: bool) -> str:
    """The one column of prose. With two, such as the report and its outcome, the user must choose."""
    if titles[-len(_OWN_TITLES) :] == _OWN_TITLES:
        raise ZhailuError("own-output", f"{place}: an earlier output of zhailu; to read it anyway, give --column")
    lengths = {
        str(title): mean(map(chinese_length, texts))
        for title, *cells in zip_longest(titles, *body, fillvalue="")
        if (texts := filled(cells))
    }
    best = max(lengths, key=lengths.__getitem__)
    rivals = [length for title, length in lengths.items() if title != best and length * 2 >= lengths[best]]
    named = [title for title in lengths if names_narrative(title) and not _OUTCOME_TITLE.search(title)]
    if best in named:
        is_clear = all(length < 20 for length in rivals) and all(
            lengths[t] * 2 < lengths[best] for t in named if t != best
        )
    else:
        is_clear = not (rivals or named or _OUTCOME_TITLE.search(best)) and lengths[best] >= 20
    if is_clear or (len(lengths) == 1 and alone):
        return best
    message = f"say which column holds the text with --column; the columns are {', '.join(titles)}"
    error = ColumnNeeded("column-needed", f"{place}: {message}")
    error.titles = titles
    raise error
