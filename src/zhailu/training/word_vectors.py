"""A model on Word2vec's character vectors, trained on the spot or read from a file."""

from collections.abc import Sequence
from pathlib import Path

import torch
from gensim.models import KeyedVectors, Word2Vec

from zhailu.errors import UsageError
from zhailu.tagging.manifest import Architecture, Layer, Manifest
from zhailu.tagging.vocabulary import SPECIAL_ROWS
from zhailu.training.encoders import Word2vecEncoder
from zhailu.training.folding import build_vocabulary, fold
from zhailu.training.model import Model
from zhailu.training.network import Network


def train_vectors(texts: Sequence[str], width: int, seed: int) -> KeyedVectors:
    """Skip-gram, with one worker so that a seed repeats."""
    sentences = [list(map(fold, text)) for text in texts]
    epochs = max(3, min(2_000_000 // sum(map(len, texts)), 30))
    return Word2Vec(sentences, vector_size=width, sg=1, min_count=1, epochs=epochs, seed=seed, workers=1).wv


def read_vectors(path: Path) -> KeyedVectors:
    try:
        vectors = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=".bin" in path.suffixes)
    except (ValueError, EOFError):
        raise UsageError("bad-vectors", f"{path}: not in word2vec's text format, or its binary one as .bin") from None
    if not any(len(word) == 1 for word in vectors.index_to_key):
        raise UsageError("bad-vectors", f"{path}: has no vectors for single characters")
    return vectors


def model_on_vectors(vectors: KeyedVectors, architecture: Architecture, layers: Sequence[Layer]) -> Model:
    vocabulary = build_vocabulary({fold(word) for word in vectors.index_to_key if len(word) == 1})
    architecture = architecture.model_copy(update={"width": vectors.vector_size})
    encoder = Word2vecEncoder(len(vocabulary.rows), architecture)
    known = {
        n: character
        for n, row in enumerate(vocabulary.rows[SPECIAL_ROWS:], SPECIAL_ROWS)
        for character in reversed(row)
        if character in vectors
    }
    table = torch.from_numpy(vectors[list(known.values())])
    table = table - table.mean(dim=0)
    encoder.characters.weight.data[list(known)] = table / table.std().clamp(min=1e-6)
    manifest = Manifest(architecture=architecture, layers=tuple(layers))
    return Model(manifest, vocabulary, Network(encoder, manifest))
