"""The public corpora, under the bundled models' labels."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from recipes.layers import CORPUS_LAYERS
from zhailu.corpus.examples import Example
from zhailu.corpus.formats import read_examples


@cache
def read_corpus(corpora: Path, name: str, split: str) -> list[Example]:
    """Labels that no layer learns (job titles, games, films) are left out."""
    ours = {label.rpartition(".")[2]: label for layer in CORPUS_LAYERS[name] for label in layer.labels}
    return [
        Example(example.text, tuple(replace(e, label=ours[e.label]) for e in example.entities if e.label in ours))
        for example in read_examples(corpora / name / f"{split}.jsonl")
    ]
