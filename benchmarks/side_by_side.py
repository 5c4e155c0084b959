"""zhailu and its peers on the same text and cores: `python -m benchmarks.side_by_side CORPORA PEERS`.

PEERS is the folder that `benchmarks/peers/setup.sh` filled. `accurate` must have been built.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from matplotlib.figure import Figure

import zhailu
from benchmarks.processes import ZHAILU, Cost, cores, repeated_to, timed, write_texts
from recipes.markup import read_records, text_of
from zhailu.corpus.examples import Example
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import Counts, evaluate

NEWS_SENTENCES = 1000
NEWS_FORM = "".join(f'[fields.{label}]\ncolumn = "{label}"\nlabel = "{label}"\n' for label in ("PER", "LOC", "ORG"))


@dataclass(frozen=True, eq=False)
class Ours:
    title: str
    characters: int

    def job(self, texts: list[str], form: str, scratch: Path) -> Cost:
        source = write_texts(scratch / "in.jsonl", texts)
        return timed([*ZHAILU, "extract", source, "--form", form, "--model", self.title, "-o", scratch / "out.jsonl"])

    def f1(self, examples: Sequence[Example], _: Path) -> float:
        return evaluate(zhailu.load(self.title).tagger, examples).total.f1

    def latency(self, texts: list[str], _: Path) -> float:
        extractor, seconds = zhailu.load(self.title), []
        for text in texts:
            start = time.perf_counter()
            extractor.extract(text, form="incident")
            seconds.append(time.perf_counter() - start)
        return median(seconds)


@dataclass(frozen=True, eq=False)
class Theirs:
    """A process for each core, unless it uses them all itself."""

    title: str
    characters: int
    command: Sequence[object]
    threaded: bool = False

    def job(self, texts: list[str], _: str, scratch: Path) -> Cost:
        parts = 1 if self.threaded else min(cores(), len(texts))
        limit = [] if self.threaded else ["env", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]
        sources = [write_texts(scratch / f"in{n}.jsonl", texts[n::parts]) for n in range(parts)]
        return timed(*([*limit, *self.command, source, source.with_suffix(".out")] for source in sources))

    def f1(self, examples: Sequence[Example], scratch: Path) -> float:
        """Of the job that has just run."""
        lines = (json.loads(line) for path in scratch.glob("*.out") for line in path.read_bytes().splitlines())
        found, counts = {line["text"]: set(map(tuple, line["spans"])) for line in lines}, Counts()
        for example in examples:
            counts.add({(entity.label, entity.start, entity.end) for entity in example.entities}, found[example.text])
        return counts.f1

    def latency(self, texts: list[str], scratch: Path) -> float:
        command = [*map(str, self.command), str(write_texts(scratch / "in.jsonl", texts))]
        return float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1])


def contestants(peers: Path, corpora: Path) -> list[Ours | Theirs]:
    """Each gets enough text to run for some ten seconds or more."""
    script, crf = Path(__file__).parent / "peers" / "peer.py", peers / "crfsuite" / "news.crf"
    lac, spacy, crfsuite = ([peers / name / "bin" / "python", script] for name in ("lac", "spacy", "crfsuite"))
    here = [sys.executable, "-m", "benchmarks.peers.peer"]
    if not crf.exists():
        timed([*crfsuite, "train-crfsuite", crf, corpora / "peoples_daily" / "train.jsonl"])
    return [
        Ours("fast", 1_000_000),
        Theirs("LAC", 1_000_000, [*lac, "lac", "-"]),
        Theirs("spaCy", 500_000, [*spacy, "spacy", "-"]),
        Theirs("CRFsuite", 1_000_000, [*crfsuite, "crfsuite", crf]),
        Ours("accurate", 80_000),
        Theirs("BERT, ONNX Runtime int8", 80_000, [*here, "onnx", "accurate"]),
        Theirs("BERT, PyTorch fp32", 20_000, [*here, "torch", "accurate"], threaded=True),
    ]


def main(
    corpora: Path,
    peers: Path,
    chart: Path = Path("docs/speed.svg"),
    only: Annotated[list[str] | None, typer.Option(help="Run those whose titles start so.")] = None,
) -> None:
    news = read_examples(corpora / "peoples_daily" / "test.jsonl")[:NEWS_SENTENCES]
    incidents = [text_of(pieces) for pieces in read_records("incident", "blind")]
    hundreds = [text[:100] for text in incidents if len(text) >= 100][:50]
    points = {}
    print("| | news F1 | news, characters/s | incidents, characters/s | one record, ms | first answer, s | peak MB |")
    print("| --- " * 7 + "|")
    for one in contestants(peers.resolve(), corpora):
        if only and not one.title.startswith(tuple(only)):
            continue
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            (form := scratch / "news.toml").write_text(NEWS_FORM, encoding="utf-8")
            texts = [example.text for example in news]
            texts = repeated_to(texts, max(one.characters, sum(map(len, texts))))
            news_rate = sum(map(len, texts)) / one.job(texts, os.fspath(form), scratch).seconds
            f1 = one.f1(news, scratch)
            cost = one.job(texts := repeated_to(incidents, one.characters), "incident", scratch)
            rate = sum(map(len, texts)) / cost.seconds
            first = min(one.job(hundreds[:1], "incident", scratch).seconds for _ in range(2))
            latency = 1000 * one.latency(hundreds, scratch)
        figures = f"{f1:.1f} | {news_rate:,.0f} | {rate:,.0f} | {latency:.1f} | {first:.2f} | {cost.megabytes:,}"
        print(f"| {one.title} | {figures} |", flush=True)
        points[one] = news_rate, f1
    if not only:
        draw(points, chart)


def draw(points: dict[Ours | Theirs, tuple[float, float]], path: Path) -> None:
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for n, (one, point) in enumerate(points.items()):
        axes.scatter(*point, color="#1f5fbf" if isinstance(one, Ours) else "#7d8792")
        axes.annotate(one.title, point, xytext=(0, -15 if n % 2 else 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="characters a second, file to file", ylabel="F1 on People's Daily")
    axes.margins(0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    typer.run(main)
