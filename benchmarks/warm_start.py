"""What starting from `accurate` is worth on text that it never saw: `python -m benchmarks.warm_start CORPORA`."""

import json
import subprocess
import tempfile
from pathlib import Path

import typer

from benchmarks.processes import ZHAILU, timed
from zhailu.training.pretrained import BERT


def main(corpora: Path, seed: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        messages = (corpora / "weibo" / "train.jsonl").read_bytes().splitlines(keepends=True)
        (first := Path(scratch, "train.jsonl")).write_bytes(b"".join(messages[:300]))
        for n, name in enumerate((BERT, "accurate")):
            cost = timed(
                [*ZHAILU, "train", first, "--from", name, "--seed", seed, "-o", model := Path(scratch, str(n))]
            )
            for split in ("dev", "test"):
                command = [
                    *ZHAILU,
                    "evaluate",
                    str(corpora / "weibo" / f"{split}.jsonl"),
                    "--model",
                    str(model),
                    "--json",
                ]
                print(
                    f"from {name}: {split} F1 {json.loads(subprocess.check_output(command))['f1']}; {cost}", flush=True
                )


if __name__ == "__main__":
    typer.run(main)
