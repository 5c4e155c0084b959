"""A model on Word2vec's character vectors, trained on the spot or read from a file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from zhailu.errors import UsageError
from zhailu.tagging.manifest import Architecture, Layer, Manifest
from zhailu.tagging.vocabulary import SPECIAL_ROWS
from zhailu.training.device import DEVICE
from zhailu.training.encoders import Word2vecEncoder
from zhailu.training.folding import build_vocabulary, fold
from zhailu.training.model import Model
from zhailu.training.network import Network

Vectors = dict[str, Tensor]

_REACH = 5
_NEGATIVES = 5
_STEPS = 60
_MOST_CHARACTERS = 5000


def train_vectors(texts: Sequence[str], width: int, seed: int) -> Vectors:
    """Skip-gram with negative sampling. Characters are few, so its loss is summed over a table of all their pairs."""
    characters = [character for character, _ in Counter("".join(texts)).most_common(_MOST_CHARACTERS)]
    pairs = _pair_counts(texts, characters).to(DEVICE)
    noise = pairs.sum(dim=0) ** 0.75
    with_negatives = pairs + _NEGATIVES * torch.outer(pairs.sum(dim=1), noise / noise.sum().clamp(min=1))
    start = 0.01 * torch.randn(2, len(characters), width, generator=torch.Generator().manual_seed(seed))
    both = start.to(DEVICE).requires_grad_()
    optimizer = torch.optim.Adam([both], lr=0.03)
    for _ in range(_STEPS):
        optimizer.zero_grad()
        scores = both[0] @ both[1].T
        (softplus(scores) * with_negatives - scores * pairs).sum().backward()
        optimizer.step()
    return dict(zip(characters, both[0].detach().cpu(), strict=True))


def _pair_counts(texts: Sequence[str], characters: list[str]) -> Tensor:
    """A nearer neighbour counts for more, as it does where the window's width is drawn at random."""
    number, other = {character: n for n, character in enumerate(characters)}, len(characters)
    ids = torch.tensor([n for text in texts for n in (*(number.get(c, other) for c in text), *[other] * _REACH)])
    counts = torch.zeros(other + 1, other + 1)
    for distance in range(1, _REACH + 1):
        counts.index_put_((ids[:-distance], ids[distance:]), torch.tensor(1 - (distance - 1) / _REACH), accumulate=True)
    return (counts + counts.T)[:other, :other]


def read_vectors(path: Path) -> Vectors:
    """The single characters of a file as word2vec and gensim write it."""
    try:
        with path.open("rb") as file:
            count, width = map(int, file.readline(100).removeprefix(b"\xef\xbb\xbf").split())
            entries = _binary_entries(file, count, width) if path.suffix == ".bin" else _text_entries(file)
            vectors = {word: torch.tensor(numbers) for word, numbers in entries}
        if any(vector.shape != (width,) or not vector.isfinite().all() for vector in vectors.values()):
            raise ValueError("a vector is cut short, or holds no number")
    except ValueError:
        raise UsageError("bad-vectors", f"{path}: not in word2vec's text format, or its binary one as .bin") from None
    if not vectors:
        raise UsageError("bad-vectors", f"{path}: has no vectors for single characters in UTF-8")
    return vectors


def _text_entries(file: BinaryIO) -> Iterator[tuple[str, np.ndarray]]:
    for word, _, numbers in (line.partition(b" ") for line in file):
        if character := _as_character(word):
            yield character, np.array(numbers.split(), dtype=np.float32)


def _binary_entries(file: BinaryIO, count: int, width: int) -> Iterator[tuple[str, np.ndarray]]:
    for _ in range(count):
        word = b"".join(iter(lambda: file.read(1).strip(b" "), b""))
        if len(numbers := file.read(4 * width)) < max(4 * width, 1):
            raise ValueError("the file ends early")
        if character := _as_character(word):
            yield character, np.frombuffer(numbers, dtype="<f4")


def _as_character(word: bytes) -> str | None:
    text = word.strip().decode(errors="replace")
    return text if len(text) == 1 and text != "\ufffd" else None


def model_on_vectors(vectors: Vectors, architecture: Architecture, layers: Sequence[Layer]) -> Model:
    vocabulary = build_vocabulary(set(map(fold, vectors)))
    known = {
        n: vectors[character]
        for n, row in enumerate(vocabulary.rows[SPECIAL_ROWS:], SPECIAL_ROWS)
        for character in reversed(row)
        if character in vectors
    }
    table = torch.stack(list(known.values()))
    table = table - table.mean(dim=0)
    architecture = architecture.model_copy(update={"width": table.shape[1]})
    encoder = Word2vecEncoder(len(vocabulary.rows), architecture)
    encoder.characters.weight.data[list(known)] = table / table.std().clamp(min=1e-6)
    manifest = Manifest(architecture=architecture, layers=tuple(layers))
    return Model(manifest, vocabulary, Network(encoder, manifest))
