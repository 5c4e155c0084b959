"""Swapping other values into a record, so that a model learns the wording around them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from random import Random

from recipes.corpora import read_corpus
from recipes.markup import Piece, Pieces
from recipes.names import other_name
from recipes.numbers import invent_id, invent_phone, invent_plate, other_digits
from recipes.places import invent_organization, invent_place, invent_short_place, splice_places, townships
from zhailu.values.ethnicity import CHINESE_GROUPS

_ABROAD = re.compile("越南|缅甸|老挝|.*[社邦]")
_HOMES = ("transcript.address", "transcript.residence")


class Swapper:
    """Draws on the training records and the corpora's training splits alone."""

    def __init__(self, records: Iterable[Pieces], corpora: Path) -> None:
        seen: dict[tuple[str | None, str | None], dict[str, None]] = defaultdict(dict)
        for pieces in records:
            for text, kind, role in pieces:
                seen[kind, role][text] = seen[kind, "any"][text] = None
        self._seen = {key: list(texts) for key, texts in seen.items()}
        self._towns = townships(corpora)
        self._real = {
            kind: sorted({e.text for x in read_corpus(corpora, name, "train") for e in x.entities if e.label == label})
            for kind, name, label in (("location", "cail2021", "NS"), ("organization", "cluener", "cluener.company"))
        }

    def swap(self, pieces: Pieces, rng: Random, *, foreign: float) -> Pieces:
        """A value that is repeated changes in the same way each time."""
        surnames: dict[str, str] = {}
        swapped: dict[tuple[str, str], str] = {}
        rate = rng.choice((0.4, 0.8, 1.0))
        result = []
        for piece in pieces:
            if piece.kind is None:
                result.append(piece._replace(text=other_digits(piece.text, rng)))
                continue
            if (key := (piece.kind, piece.text)) not in swapped:
                if piece.kind == "person":
                    swapped[key] = other_name(piece.text, surnames, rng, foreign=foreign) if rate > 0.5 else piece.text
                else:
                    swapped[key] = self._other(piece, rng, foreign) if rng.random() < rate else piece.text
            result.append(piece._replace(text=swapped[key]))
        return result

    def _other(self, piece: Piece, rng: Random, foreign: float) -> str:
        text, kind, role = piece
        # A value's own shape is some sign of its role, but the model must not lean on that alone.
        seen = rng.choice(self._seen[kind, role if rng.random() < 0.8 else "any"])
        roll = rng.random()
        match kind:
            case "location":
                return self._place(piece, seen, rng)
            case "organization" if role and roll < 0.65:
                return invent_organization(rng, self._towns) if roll < 0.55 else rng.choice(self._real[kind])
            case "organization" if not role and roll < 0.6:
                return text
            case "time" if roll < 0.45 or (not role and roll < 0.7):
                return other_digits(text, rng)
            case "phone" if roll < 0.85:
                return invent_phone(rng, foreign=foreign)
            case "id_number":
                return invent_id(text if roll < 0.8 else seen, rng)
            case "plate" if roll < 0.8:
                return invent_plate(rng)
            case "ethnicity":
                group = rng.choice(CHINESE_GROUPS) if roll < 0.4 else seen.removesuffix("族")
                return group + "族" if text.endswith("族") else group
            case "education" if re.search("[没不未]", text + seen):
                return text
        return other_digits(seen, rng)

    def _place(self, piece: Piece, seen: str, rng: Random) -> str:
        roll = rng.random()
        if len(piece.text) < 5 and not piece.role:
            return piece.text if roll < 0.5 else rng.choice(self._towns)[: rng.choice((2, 9))]
        if piece.role and rng.random() < (0.7 if len(piece.text) < 7 else 0.12):
            return invent_short_place(rng, self._towns, home=piece.role in _HOMES)
        if roll < 0.4:
            home = piece.role in _HOMES or (not piece.role and rng.random() < 0.5)
            return invent_place(rng, self._towns, home=home, abroad=bool(_ABROAD.match(piece.text)))
        if roll < 0.48 and piece.role not in _HOMES:
            return rng.choice(self._real["location"])
        return other_digits(splice_places(piece.text, seen, rng) if roll < 0.75 else seen, rng)
