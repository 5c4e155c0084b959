"""One record's right answers beside a model's."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from zhailu.corpus.examples import Example
from zhailu.results import Entity
from zhailu.values.reading import compact

ErrorKind = Literal["boundary", "label", "missed", "spurious"]


@dataclass(frozen=True, slots=True)
class Mistake:
    kind: ErrorKind
    wanted: Entity | None
    given: Entity | None


@dataclass(frozen=True, slots=True)
class Comparison:
    """With `by_value` the entities are a form's values, labelled by field, and where they stand does not count."""

    example: Example
    wanted: Sequence[Entity]
    given: Sequence[Entity]
    by_value: bool = False

    def key(self, entity: Entity) -> tuple[str, Hashable]:
        return entity.label, compact(entity.text) if self.by_value else (entity.start, entity.end)

    def keys(self) -> tuple[set[tuple[str, Hashable]], set[tuple[str, Hashable]]]:
        return set(map(self.key, self.wanted)), set(map(self.key, self.given))

    @property
    def is_right(self) -> bool:
        wanted, given = self.keys()
        return wanted == given

    def mistakes(self) -> Iterator[Mistake]:
        """Each wrong answer is paired with at most one missing one."""
        wanted, given = self.keys()
        unpaired = dict.fromkeys(entity for entity in self.given if self.key(entity) not in wanted)
        touching: dict[Hashable, list[Entity]] = defaultdict(list)
        for entity in unpaired:
            for mark in self._marks(entity):
                touching[mark].append(entity)
        for entity in (entity for entity in self.wanted if self.key(entity) not in given):
            near = (other for mark in self._marks(entity) for other in touching[mark] if other in unpaired)
            if other := min(near, key=lambda other: other.label != entity.label, default=None):
                del unpaired[other]
                yield Mistake("boundary" if other.label == entity.label else "label", entity, other)
            else:
                yield Mistake("missed", entity, None)
        yield from (Mistake("spurious", None, entity) for entity in unpaired)

    def _marks(self, entity: Entity) -> tuple[Hashable, ...]:
        """Two answers are about the same thing if they share one of these: their value, or a character."""
        return self.key(entity)[1], *range(entity.start, entity.end)
