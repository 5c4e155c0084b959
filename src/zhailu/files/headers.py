"""Finding a table's header among its first rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

from xlsxwriter.utility import xl_col_to_name

from zhailu.results import Cell
from zhailu.values.reading import as_written, compact

_SEARCHED_ROWS = 30
_PROSE_FROM = 13
"""No title has this many Chinese characters outside brackets."""
_REMARK = re.compile(r"[(（][^()（）]*[)）]")
_NARRATIVE_TITLE = re.compile(
    "TEXT|CONTENT|NARRATIVE|正文|原文|文本|(警情|接警|报警)?记录|.{0,4}(内容|案情|警情|描述|详情|摘要|经过|笔录|[警案]情况)"
)
_DATA = re.compile(r"^[-+\d\s./:E]+$|\d{5}|[，。]")
_HAN = re.compile("[一-鿿]")


def filled(cells: Iterable[Cell]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip())]


def chinese_length(text: str) -> int:
    return len(_HAN.findall(text))


def names_narrative(title: str) -> bool:
    return _is_label(title) and bool(_NARRATIVE_TITLE.fullmatch(compact(_REMARK.sub("", title))))


def _is_label(text: str) -> bool:
    text = _REMARK.sub("", text[:200])
    return len(text) <= 40 and chinese_length(text) < _PROSE_FROM and not _DATA.search(text)


def find_header(rows: dict[int, Sequence[Cell]], named: Sequence[str]) -> tuple[Sequence[Cell], int]:
    """The header's cells, if there is one, and the number of the first row below it."""
    number = _header_row(rows, set(map(compact, named)))
    if number is None:
        return [], 0
    tiers = list(zip_longest(rows[number], rows.get(number + 1, []), fillvalue=""))
    # A lower tier parts a merged title, and is empty or the same under the others.
    parts_a_title = any(upper == "" != lower for upper, lower in tiers)
    shares_a_title = any(upper != "" and lower in ("", upper) for upper, lower in tiers)
    if parts_a_title and shares_a_title and all(map(_is_label, filled(rows[number + 1]))):
        return [lower or upper for upper, lower in tiers], number + 2
    return rows[number], number + 1


def _header_row(rows: dict[int, Sequence[Cell]], wanted: set[str]) -> int | None:
    """Above the first full row with prose: a row that names the text column, or else the fullest row of labels."""
    texts = {n: filled(cells) for n, cells in islice(rows.items(), _SEARCHED_ROWS)}
    if wanted and (matches := [n for n, row in texts.items() if wanted <= set(map(compact, row))]):
        return matches[0]
    most = max(map(len, texts.values()), default=0)
    ranks: dict[int, tuple[bool, int]] = {}
    for n, row in texts.items():
        labels, is_full = list(filter(_is_label, row)), len(row) * 2 > most
        is_named = any(map(names_narrative, labels)) and (len(row) > 1 or is_full)
        all_labels = len(labels) == len(row) and (is_named or (is_full and len(row) > 1))
        # A header may have a wordy title or two.
        if all_labels or (
            is_named and not ranks and len(labels) * 5 >= len(row) * 4 and not any(map(_DATA.search, row))
        ):
            ranks[n] = (is_named, len(row))
        elif is_full and any(chinese_length(text) >= _PROSE_FROM for text in row):
            break
    return max(ranks, key=ranks.__getitem__, default=None)


def titles_of(header: Sequence[Cell], width: int) -> list[str]:
    """At least `width` distinct titles. A column without one goes by its letter."""
    titles: dict[str, None] = {}
    for n, cell in enumerate([*header, *[""] * (width - len(header))]):
        title = as_written(str(cell)) or f"列{xl_col_to_name(n)}"
        titles[f"{title}（列{xl_col_to_name(n)}）" if title in titles else title] = None
    return list(titles)
