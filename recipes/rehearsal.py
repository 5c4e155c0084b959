"""Writes the records that a model rehearses while it learns an office's: `python -m recipes.rehearsal`."""

from dataclasses import replace
from random import Random

from recipes.layers import ROLES
from recipes.markup import read_records, to_example
from zhailu.corpus.formats.json_spans import as_json_line
from zhailu.models import REHEARSAL

COUNTS = {"incident": 500, "transcript": 200}


def main() -> None:
    """Only the subject is labelled, for later windows to be shown. The answers are the model's own."""
    rng = Random(0)
    records = [(form, pieces) for form, n in COUNTS.items() for pieces in rng.sample(read_records(form, "train"), n)]
    with REHEARSAL.open("wb") as file:
        for form, pieces in rng.sample(records, len(records)):
            example = to_example(pieces)
            subjects = [entity for entity in example.entities if entity.label == ROLES[form].subject][:1]
            file.write(as_json_line(replace(example, entities=tuple(subjects))))


if __name__ == "__main__":
    main()
