"""Writing one self-contained .html page, with each value marked in its source."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from jinja2 import Environment, PackageLoader

from zhailu.files.journal import Journal
from zhailu.files.sheet import doubtful_fields, status, way_out
from zhailu.forms.definition import Form
from zhailu.results import Line


@dataclass(frozen=True, slots=True)
class Stretch:
    """Text that is all inside the same values. `fields` is empty for plain text and for an unused mention."""

    start: int
    text: str
    fields: list[str]
    mention: bool


def stretches(line: Line) -> Iterator[Stretch]:
    spans = [(name, value) for name, values in line["fields"].items() for value in values]
    spans += [("", entity) for entity in line["entities"]]
    spans.sort(key=lambda span: -span[1]["start"])
    edges = sorted({0, len(line["text"]), *(span[edge] for _, span in spans for edge in ("start", "end"))})
    inside: list[tuple[str, Line]] = []
    for start, end in pairwise(edges):
        inside = [span for span in inside if span[1]["end"] > start]
        while spans and spans[-1][1]["start"] == start:
            inside.append(spans.pop())
        yield Stretch(start, line["text"][start:end], [name for name, _ in inside if name], bool(inside))


def write_report(journal: Journal, form: Form, path: Path) -> None:
    pages = Environment(
        loader=PackageLoader("zhailu.files", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    pages.globals.update(stretches=stretches, doubtful_fields=doubtful_fields, status=status, way_out=way_out)
    colours = {name: n % 10 for n, name in enumerate(form.fields)}
    with path.open("w", encoding="utf-8") as file:
        page = pages.get_template("report.html")
        file.writelines(page.generate(lines=iter(journal), tally=journal.tally, form=form, colours=colours))
