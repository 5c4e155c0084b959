"""Reading labelled data, whose format is told from its content."""

from collections.abc import Callable, Iterator
from pathlib import Path

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding
from zhailu.corpus.formats import brat, columns, json_spans, slash
from zhailu.errors import ZhailuError
from zhailu.text import read_text


def read_examples(
    path: Path, tell: Callable[[Finding], None] = lambda _: None, *, skip_faulty: bool = False
) -> list[Example]:
    """`tell` hears of every fault, repair and omission. A fault ends the reading once all are told, unless skipped."""
    examples, faults = [], []
    for item in _read(path):
        if isinstance(item, Example):
            examples.append(item)
            continue
        tell(item)
        if item.is_fault:
            faults.append(item)
    if faults and not (skip_faulty and examples):
        more = f" (and {len(faults) - 1:,} more faults)" if len(faults) > 1 else ""
        raise ZhailuError("bad-labels", f"{faults[0]}{more}")
    if not any(example.entities or example.values for example in examples):
        raise ZhailuError("no-labels", f"{path}: holds no labelled entity")
    return examples


def _read(path: Path) -> Iterator[Example | Finding]:
    if path.is_dir():
        return brat.read_brat(
            sorted({file.with_suffix(".ann") for file in path.rglob("*") if file.suffix in (".ann", ".txt")})
        )
    if path.suffix in (".ann", ".txt") and path.with_suffix(".ann").exists():
        return brat.read_brat([path.with_suffix(".ann")])
    lines = [line.lstrip("\ufeff") or line for line in read_text(path).split("\n")]
    opening = [line for line in lines[:1000] if line.strip()][:50]
    if not opening or columns.fits(opening):
        return columns.read_columns(str(path), lines)
    if slash.fits(opening):
        return slash.read_slashes(str(path), lines)
    if opening[0].lstrip().startswith(("{", "[")):
        return json_spans.read_json_spans(str(path), lines)
    known = "JSON with spans, `character tag` columns, `word/tag` text or a brat folder"
    raise ZhailuError("bad-labels", f"{path}: not labelled data in a known format; give {known}")
