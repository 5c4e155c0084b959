"""A page that shows each mistake in its context."""

from pathlib import Path
from typing import get_args

from jinja2 import Environment, PackageLoader

from zhailu.corpus.comparison import Comparison, ErrorKind, Mistake
from zhailu.corpus.scoring import Report


def write_error_page(report: Report, path: Path) -> None:
    by_kind: dict[str, list[tuple[Comparison, Mistake]]] = {kind: [] for kind in get_args(ErrorKind)}
    for comparison in report.comparisons:
        for mistake in comparison.mistakes():
            by_kind[mistake.kind].append((comparison, mistake))
    page = Environment(loader=PackageLoader("zhailu.corpus", "."), autoescape=True).get_template("error_page.html")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page.render(by_kind=by_kind, figures=report.to_dict()), encoding="utf-8", errors="replace")
