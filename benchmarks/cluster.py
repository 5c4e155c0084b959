"""A job on two Ray nodes of one core each, on this machine: `python -m benchmarks.cluster`."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import typer

from benchmarks.processes import ZHAILU, repeated_to, timed, write_texts
from recipes.markup import read_records, text_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))


def main(shards: int = 4, characters: int = 1_000_000) -> None:
    texts = repeated_to(map(text_of, read_records("incident", "blind")), characters)
    with tempfile.TemporaryDirectory() as scratch, import_module("ray_nodes").two_nodes() as (address, environment):
        os.environ.update(environment)
        inputs = [write_texts(Path(scratch, f"{n}.jsonl"), texts) for n in range(shards)]
        cost = timed([*ZHAILU, "extract", *inputs, "--form", "incident", "--ray", address, "-o", Path(scratch, "out")])
    rate = shards * len(texts) / cost.seconds / 2
    print(f"{shards * len(texts):,} incidents of {characters / len(texts):.0f} characters: {rate:,.0f} a second a core")


if __name__ == "__main__":
    typer.run(main)
