"""Fresh variants of the training text, as many as are asked for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from recipes import layout
from recipes.corpora import read_corpus
from recipes.markup import Piece, Pieces, read_records, text_of, to_example
from recipes.noise import add_noise
from recipes.swapping import Swapper
from zhailu.corpus.examples import Example

_FOREIGN_SHARE = {"incident": 0.1, "transcript": 0.4}
_MAY_MENTION = re.compile("[0-9一二两三四五六七八九十百千万年月日天时晚早午夜今昨元男女族国学]")


class Augmenter:
    def __init__(self, corpora: Path, rng: Random) -> None:
        self._rng = rng
        self._corpora = corpora
        self._records = {form: read_records(form, "train") for form in _FOREIGN_SHARE}
        self._passages = read_records("transcript", "train", passages=True)
        self._turns = [turn for record in self._records["transcript"] for turn in layout.own_turns(record)]
        self._introductions = list(filter(None, map(layout.own_introduction, self._records["transcript"])))
        self._swapper = Swapper([*self._records["incident"], *self._records["transcript"], *self._passages], corpora)
        self._asides = [
            clause
            for example in read_corpus(corpora, "peoples_daily", "train")
            if not example.entities
            for clause in re.findall("[一-鿿]+", example.text)
            if 4 <= len(clause) <= 12 and not _MAY_MENTION.search(clause)
        ]

    def records(self, form: str, share: float = 1.0, *, unchanged: float = 0.1) -> Iterator[Example]:
        rng = self._rng
        for pieces in rng.sample(self._records[form], round(share * len(self._records[form]))):
            if rng.random() >= unchanged:
                pieces = layout.shuffle_slots(pieces, rng)
                if form == "transcript":
                    count = rng.choices((0, 1, 2, 5, 12), weights=(55, 20, 10, 10, 5))[0]
                    pieces = layout.with_passages(pieces, [self._passage() for _ in range(count)], rng)
                pieces = self._varied(pieces, form)
            yield to_example(pieces)

    def fragments(self, count: int) -> Iterator[Example]:
        """A few clauses out of context. They still show the kinds of mention, though not whose values they are."""
        rng = self._rng
        for pieces in rng.choices([*self._records["incident"], *self._passages], k=count):
            clauses = layout.split_before(pieces, "(?<=[，。；\n])")
            first = rng.randrange(len(clauses))
            yield to_example(
                self._varied([p for c in clauses[first : first + rng.randint(1, 3)] for p in c], "incident")
            )

    def news(self, share: float, *, swapped: float) -> Iterator[Example]:
        """People's Daily, with some of its names swapped for others of the same label."""
        rng, examples = self._rng, read_corpus(self._corpora, "peoples_daily", "train")
        names: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for label, text in sorted({(e.label, e.text) for example in examples for e in example.entities}):
            names[label, len(text) > 1].append(text)
        for example in rng.sample(examples, round(share * len(examples))):
            pieces, end = [], 0
            for e in example.entities:
                text = rng.choice(names[e.label, len(e.text) > 1]) if rng.random() < swapped else e.text
                pieces += [Piece(example.text[end : e.start]), Piece(text, e.label)]
                end = e.end
            yield to_example([*pieces, Piece(example.text[end:])])

    def long_transcripts(self, count: int) -> Iterator[Example]:
        for pieces in self._rng.sample(self._records["transcript"], count):
            passages = [self._passage() for _ in range(self._rng.randint(3, 14))]
            yield to_example(self._varied(layout.with_passages(pieces, passages, self._rng), "transcript"))

    def short_reports(self, count: int) -> Iterator[Example]:
        reports = list(filter(None, map(layout.opening_report, self._records["incident"])))
        return (to_example(self._varied(pieces, "incident")) for pieces in self._rng.choices(reports, k=count))

    def one_liners(self, count: int) -> Iterator[Example]:
        brief = [pieces for pieces in self._records["incident"] if len(text_of(pieces)) <= 40]
        for pieces in self._rng.choices(brief, k=count):
            yield to_example(self._varied(pieces, "incident") if self._rng.random() < 0.7 else pieces)

    def _passage(self) -> Pieces:
        rng = self._rng
        if (roll := rng.random()) < 0.55:
            return rng.choice(self._passages)
        if roll < 0.75:
            return layout.about_someone_else(rng.choice(self._turns), rng)
        return layout.introduced_as_someone_else(rng.choice(self._introductions), rng)

    def _varied(self, pieces: Pieces, form: str) -> Pieces:
        return add_noise(self._swapper.swap(pieces, self._rng, foreign=_FOREIGN_SHARE[form]), self._rng, self._asides)
