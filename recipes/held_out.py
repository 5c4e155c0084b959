"""Scoring forms on the styles that were kept out of training."""

from collections.abc import Sequence
from random import Random

from recipes.layout import with_passages
from recipes.markup import Pieces, read_records, text_of, to_example
from zhailu import Extractor, Result, Value
from zhailu.corpus.scoring import Report
from zhailu.forms.definition import Form
from zhailu.forms.filling import fill_form
from zhailu.values.reading import compact

Fields = dict[str, list[Value]]


def right_fields(pieces: Pieces, form: Form) -> Fields:
    """The labelled spans, put through the product's own normalisers."""
    return fill_form(form, list(to_example(pieces).entities))[0]


def padded_transcripts(split: str, characters: int) -> list[Pieces]:
    """Each transcript with that much more text about other people, from passages of the same split."""
    rng, passages = Random(0), read_records("transcript", split, passages=True)
    padded = []
    for pieces in read_records("transcript", split):
        added: list[Pieces] = []
        while sum(len(text_of(passage)) for passage in added) < characters:
            added.append(rng.choice(passages))
        padded.append(with_passages(pieces, added, rng))
    return padded


def score_forms(extractor: Extractor, form: str, records: Sequence[Pieces]) -> tuple[Report, list[tuple[Result, bool]]]:
    """Scores by value, and each result with whether its form is fully right."""
    report, results = Report(), []
    for pieces, result in zip(records, extractor.extract_many(map(text_of, records), form=form), strict=True):
        wanted, given = (_values(fields) for fields in (right_fields(pieces, extractor.forms[form]), result.fields))
        for name in wanted.keys() | given.keys():
            report.add(name, wanted.get(name, set()), given.get(name, set()))
        results.append((result, wanted == given))
    return report, results


def _values(fields: Fields) -> dict[str, set[str]]:
    return {name: {compact(value.value) for value in values} for name, values in fields.items()}


def auroc(results: Sequence[tuple[Result, bool]]) -> float:
    """How often a faulty form has more doubt than a fully right one."""
    right = [result.doubt for result, is_right in results if is_right]
    faulty = [result.doubt for result, is_right in results if not is_right]
    return sum((a > b) + (a == b) / 2 for a in faulty for b in right) / max(len(faulty) * len(right), 1)
