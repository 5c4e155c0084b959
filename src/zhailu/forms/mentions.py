"""Joining the model's spans with what word lists and fixed shapes find."""

from bisect import bisect_right
from collections.abc import Container, Iterable

from zhailu.forms.definition import Form
from zhailu.results import Entity
from zhailu.values.shapes import find_shapes


def gather_mentions(text: str, spans: list[Entity], form: Form, labels: Container[str]) -> list[Entity]:
    """All spans in reading order. `labels` are the model's; a shape with another label is not reported."""
    kinds = {field.label: field.kind for field in form.fields.values()}
    shapes = list(find_shapes(text))
    for label in {shape.label for shape in shapes}:
        found = [shape for shape in shapes if shape.label == label]
        spans = [
            _widened(span, found, text) if label in (span.label, kinds.get(span.label)) else span for span in spans
        ]
        if label in labels:
            spans += _new(found, spans, label)
    for label, pattern in form.added.items():
        words = [Entity(label, match[0], *match.span()) for match in pattern.finditer(text)]
        spans = [_widened(span, words, text) for span in spans]
        spans += _new(words, spans, label)
    best = {(span.start, span.end, span.label): span for span in sorted(spans, key=lambda span: span.score)}
    return [best[key] for key in sorted(best)]


def _touching(span: Entity, ordered: list[Entity]) -> list[Entity]:
    first = bisect_right(ordered, span.start, key=lambda other: other.end)
    return ordered[first : bisect_right(ordered, span.end - 1, key=lambda other: other.start)]


def _widened(span: Entity, wholes: list[Entity], text: str) -> Entity:
    """A span never ends in the middle of a known word or number."""
    if not (touched := _touching(span, wholes)):
        return span
    start, end = min(span.start, touched[0].start), max(span.end, touched[-1].end)
    return Entity(span.label, text[start:end], start, end, span.score)


def _new(found: list[Entity], spans: Iterable[Entity], label: str) -> list[Entity]:
    covered = {whole for span in spans if span.label == label for whole in _touching(span, found)}
    return [whole for whole in found if whole not in covered]
