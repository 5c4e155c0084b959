"""The fictional records, read from their inline labels."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recipes.layers import FIELD_KINDS, KINDS
from zhailu.corpus.examples import Example
from zhailu.results import Entity

HERE = Path(__file__).parent
_LABEL = re.compile(r"\{([~\w]+):([^{}]+)\}")


class Piece(NamedTuple):
    """A stretch of a record: plain text, a mention (`kind`) or a form's value (`kind` and `role`)."""

    text: str
    kind: str | None = None
    role: str | None = None


Pieces = list[Piece]


def parse(record: str, form: str) -> Pieces:
    pieces = []
    parts = _LABEL.split(record)
    for plain, tag, text in zip(parts[::3], [*parts[1::3], None], [*parts[2::3], ""], strict=True):
        if "{" in plain or "}" in plain:
            raise ValueError(f"stray brace in: {plain}")
        pieces.append(Piece(plain))
        if tag in FIELD_KINDS[form]:
            pieces.append(Piece(text, FIELD_KINDS[form][tag], f"{form}.{tag}"))
        elif tag and tag[0] == "~" and tag[1:] in KINDS.labels:
            pieces.append(Piece(text, tag[1:]))
        elif tag:
            raise ValueError(f"unknown label: {tag}")
    return [piece for piece in pieces if piece.text]


def text_of(pieces: Pieces) -> str:
    return "".join(piece.text for piece in pieces)


def to_example(pieces: Pieces) -> Example:
    entities, start = [], 0
    for text, kind, role in pieces:
        entities += [Entity(label, text, start, start + len(text)) for label in (kind, role) if label]
        start += len(text)
    return Example(text_of(pieces), tuple(entities))


@cache
def read_records(form: str, split: str, *, passages: bool = False) -> list[Pieces]:
    """The records of `train`, `dev` or `blind`; or that split's passages about other people."""
    held_out = tomllib.loads((HERE / "splits.toml").read_text(encoding="utf-8"))
    split_of = {style: name for name, styles in held_out.items() for style in styles[form]}
    return [
        parse(record.strip("\n"), form)
        for path in sorted((HERE / "records" / form).glob("*.txt"))
        if split_of.get(path.stem, "train") == split and path.stem.startswith("about-others") == passages
        for record in re.split(r"(?m)^---$", path.read_text(encoding="utf-8"))
        if record.strip()
    ]


@cache
def words(name: str) -> list[str]:
    return (HERE / "words" / f"{name}.txt").read_text(encoding="utf-8").split()
