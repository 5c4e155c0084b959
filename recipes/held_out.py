"""Scoring forms on the styles that were kept out of training."""

from collections.abc import Sequence
from random import Random

from recipes.layout import with_passages
from recipes.markup import Pieces, read_records, text_of, to_example
from zhailu import Extractor, Result
from zhailu.corpus.form_scoring import compare_forms
from zhailu.corpus.scoring import Report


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
    compared = list(compare_forms(extractor, extractor.forms[form], list(map(to_example, records))))
    return Report(comparison for comparison, _ in compared), [(result, c.is_right) for c, result in compared]


def auroc(results: Sequence[tuple[Result, bool]]) -> float:
    """How often a faulty form has more doubt than a fully right one."""
    right = [result.doubt for result, is_right in results if is_right]
    faulty = [result.doubt for result, is_right in results if not is_right]
    return sum((a > b) + (a == b) / 2 for a in faulty for b in right) / max(len(faulty) * len(right), 1)
