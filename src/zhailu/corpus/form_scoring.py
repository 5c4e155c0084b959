"""Scoring whole forms, by their values."""

from collections.abc import Iterator, Mapping, Sequence

from zhailu.corpus.comparison import Comparison
from zhailu.corpus.examples import Example, labels_of
from zhailu.errors import UsageError
from zhailu.extractor import Extractor
from zhailu.forms.definition import Form
from zhailu.forms.filling import fill_form
from zhailu.results import Entity, Result, Value


def compare_forms(extractor: Extractor, form: Form, examples: Sequence[Example]) -> Iterator[tuple[Comparison, Result]]:
    """An example's right values are those that it states, or else what its spans fill the form with."""
    if unknown := {name for example in examples for name in example.values or ()} - form.fields.keys():
        raise UsageError("unknown-field", f"form {form.name} has no field {min(unknown)}")
    if not any(e.values for e in examples) and labels_of(examples).isdisjoint(f.label for f in form.fields.values()):
        raise UsageError("unknown-labels", f"the data has none of the labels of form {form.name}")
    for example, result in zip(examples, extractor.extract_many((e.text for e in examples), form=form), strict=True):
        given = [e for e in _as_entities(result.fields) if example.settles(form.fields[e.label].label)]
        yield Comparison(example, _right_values(example, form), given, by_value=True), result


def _right_values(example: Example, form: Form) -> list[Entity]:
    if example.values is None:
        return _as_entities(fill_form(form, list(example.entities))[0])
    found = ((name, value, example.text.find(value)) for name, values in example.values.items() for value in values)
    return [Entity(name, value, *((at, at + len(value)) if at >= 0 else (0, 0))) for name, value, at in found]


def _as_entities(fields: Mapping[str, Sequence[Value]]) -> list[Entity]:
    return [Entity(name, v.value, v.start, v.end, v.score) for name, values in fields.items() for v in values]
