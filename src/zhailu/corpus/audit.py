"""What is worth knowing about labelled data before it is trained on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding, notice

FEWEST_ENTITIES = 10


def audit(training: Sequence[Example], *held_out: Sequence[Example]) -> Iterator[Finding]:
    first_with: dict[str, Example] = {}
    places: dict[str, list[str]] = defaultdict(list)
    for example in training:
        earlier = first_with.setdefault(example.text, example)
        if earlier.labels == example.labels and set(earlier.entities) != set(example.entities):
            yield notice(example.place, f"the same text has other labels at {earlier.place}")
        for entity in example.entities:
            places[entity.label].append(example.place)
    for label, found in places.items():
        if len(found) < FEWEST_ENTITIES:
            yield notice(found[0], f"{label} is rare, or misspelt: training has {len(found)} of it")
    unknown: set[str] = set()
    for split in held_out:
        for example in split:
            if example.text in first_with:
                yield notice(
                    example.place, f"the same text is at {first_with[example.text].place}; scores will flatter"
                )
            for label in sorted({entity.label for entity in example.entities} - places.keys() - unknown):
                unknown.add(label)
                yield notice(example.place, f"training has no {label}, so it cannot be learned")
        first_with = {example.text: example for example in split} | first_with
