"""Training each model with each seed. A finished run is a file, and is not run again."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import torch
from rich.progress import Progress

from zhailu.corpus.examples import (
    HELD_OUT_SHARE,
    Example,
    digest_of,
    labels_of,
    require_shared_label,
    split_off,
    with_stated_labels,
)
from zhailu.corpus.scoring import evaluate
from zhailu.errors import UsageError
from zhailu.training.architectures import find_architecture
from zhailu.training.checkpoint import workspace_for
from zhailu.training.experiment.charts import draw_charts
from zhailu.training.experiment.summary import Results, Run, as_table
from zhailu.training.learning import Course, learn
from zhailu.training.starting import Origin, prepare_start

RESULTS = "results.json"


@dataclass(frozen=True)
class Study:
    """Without dev examples, each run sets a tenth of the training ones aside, as `zhailu train` does."""

    training: Sequence[Example]
    dev: Sequence[Example]
    test: Sequence[Example]
    bert: str
    vectors: Path | None = None
    epochs: int | None = None

    def digest(self) -> str:
        settings = (Path(self.bert).name, self.vectors and self.vectors.name)
        return hashlib.sha256(
            ascii([*map(digest_of, (self.training, self.dev, self.test)), settings]).encode()
        ).hexdigest()


def run_study(study: Study, archs: Sequence[str], seeds: Sequence[int], output: Path, progress: Progress) -> str:
    """Returns the table of every run that the folder holds."""
    for arch in archs:
        find_architecture(arch)
    with workspace_for(output) as workspace:
        results = _results_so_far(study, output)
        for seed, arch in product(seeds, archs):
            earlier = next((run for run in results.runs if (run.arch, run.seed) == (arch, seed)), None)
            if earlier and earlier.asked_epochs != study.epochs:
                raise UsageError("study-changed", f"{output}: {arch} was run with other --epochs; use a new folder")
            if earlier is None:
                progress.console.print(f"{arch}, seed {seed}")
                results.runs.append(_run(study, arch, seed, workspace, progress))
                _write(results, output)
        _write(results, output)
    return as_table(results)


def _results_so_far(study: Study, output: Path) -> Results:
    if not (output / RESULTS).exists():
        entities = (entity for split in (study.training, study.dev, study.test) for e in split for entity in e.entities)
        return Results(study=study.digest(), labels=dict(Counter(entity.label for entity in entities).most_common()))
    try:
        results = Results.model_validate_json((output / RESULTS).read_bytes())
    except ValueError:
        raise UsageError(
            "study-changed", f"{output / RESULTS}: not an experiment's results; use a new folder"
        ) from None
    if results.study != study.digest():
        raise UsageError("study-changed", f"{output}: holds results on other data or encoders; use a new folder")
    return results


def _run(study: Study, arch: str, seed: int, workspace: Path, progress: Progress) -> Run:
    training, dev = (study.training, study.dev) if study.dev else split_off(study.training, HELD_OUT_SHARE, seed=seed)
    for held_out in (dev, study.test):
        require_shared_label(training, held_out)
    dev, test = (with_stated_labels(split, labels_of([*training, *split])) for split in (dev, study.test))
    course = Course(training=training, dev=dev, choose_epoch=bool(study.dev), epochs=study.epochs, seed=seed)
    on_vectors = find_architecture(arch).encoder == "word2vec"
    origin = Origin(arch=arch, vectors=study.vectors) if on_vectors else Origin(arch=arch, name=study.bert)
    torch.manual_seed(seed)
    model = prepare_start(origin, training, seed).model
    epochs = learn(model, course, workspace, progress)
    with model.on_device():
        report = evaluate(model.tagger(), test)
    by_label = {label: round(counts.f1, 2) for label, counts in sorted(report.labels.items())}
    return Run(
        arch=arch,
        seed=seed,
        test=report.total.to_dict(),
        f1_by_label=by_label,
        epochs=epochs,
        asked_epochs=study.epochs,
    )


def _write(results: Results, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    draft = output / f".{RESULTS}.partial"
    draft.write_text(results.model_dump_json() + "\n", encoding="utf-8")
    draft.replace(output / RESULTS)
    (output / "table.md").write_text(as_table(results), encoding="utf-8")
    draw_charts(results, output)
