"""Training on an office's labelled file, from a pretrained encoder to a model folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomli_w
import torch
from rich.progress import Progress

from zhailu.corpus.examples import Example, assign_layers, overlapping_pairs, split_off
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import Report, evaluate
from zhailu.errors import ZhailuError
from zhailu.tagging.manifest import Manifest
from zhailu.training.architectures import find_architecture
from zhailu.training.model import Model
from zhailu.training.pretrained import load_pretrained
from zhailu.training.samples import make_samples
from zhailu.training.storage import require_free, save_model
from zhailu.training.trainer import Schedule, fit
from zhailu.values import KINDS

_DEV_SHARE = 0.1


def train_from_files(
    data: Path,
    output: Path,
    *,
    dev: Path | None,
    arch: str,
    start: str,
    epochs: int | None,
    seed: int,
    progress: Progress,
) -> float:
    """Returns the dev F1 of the epoch that was kept."""
    architecture = find_architecture(arch)
    require_free(output)
    examples = read_examples(data)
    layers = assign_layers(examples)
    training, held_out = (examples, read_examples(dev)) if dev else split_off(examples, _DEV_SHARE, seed=seed)
    labels = {entity.label for example in training for entity in example.entities}
    if labels.isdisjoint(entity.label for example in held_out for entity in example.entities):
        raise ZhailuError(
            "too-few-records", f"{dev or data}: the training and dev records share no label; give more records"
        )
    if nested := sum(a.label == b.label for example in training for a, b in overlapping_pairs(example)):
        progress.console.print(f"{nested} pairs of spans with one label overlap; only the longer of each is learned")

    torch.manual_seed(seed)
    model = Model.from_pretrained(load_pretrained(start), architecture, layers)
    samples = list(make_samples(training, layers, model.manifest, model.vocabulary))
    schedule = _schedule(model.manifest, sum(len(sample.ids) for sample in samples))
    schedule = replace(schedule, epochs=epochs or schedule.epochs, seed=seed)
    scores = fit(model, lambda _: samples, lambda tagger: evaluate(tagger, held_out).total.f1, schedule, progress)

    card = _card(
        arch, Path(start).name if Path(start).exists() else start, training, scores, evaluate(model.tagger(), held_out)
    )
    save_model(model, output, card=card, forms={"entities": _form(model.manifest)})
    return max(scores)


def _schedule(manifest: Manifest, tokens: int) -> Schedule:
    """A small set gets small batches and more epochs, since it needs a few hundred steps all the same."""
    if manifest.architecture.encoder == "compact":
        return Schedule(
            epochs=_clamp(3_000_000 // tokens, 12, 40),
            batch_tokens=_clamp(tokens // 40, 128, 2048),
            encoder_rate=2e-3,
            muon=True,
        )
    return Schedule(epochs=_clamp(700_000 // tokens, 3, 10), batch_tokens=_clamp(tokens // 50, 128, 1024))


def _clamp(value: int, lowest: int, highest: int) -> int:
    return max(lowest, min(value, highest))


def _form(manifest: Manifest) -> str:
    """One field a label. A label that is named after a kind of value is read as that kind."""
    fields = {
        label: {"column": label, "label": label, "kind": label if label in KINDS else "text"}
        for label in manifest.layer_of
    }
    return tomli_w.dumps({"title": "实体", "fields": fields})


def _card(arch: str, start: str, training: Sequence[Example], scores: list[float], report: Report) -> str:
    figures = report.to_dict()
    rows = "".join(
        f"| {label} | {row['precision']} | {row['recall']} | {row['f1']} | {row['support']} |\n"
        for label, row in (*figures["labels"].items(), ("all", figures))
    )
    return (
        f"# A zhailu model\n\n`{arch}` from `{start}`, trained on {len(training):,} records. "
        f"Epoch {scores.index(max(scores)) + 1} of {len(scores)} was kept.\n"
        "Weights can hold traces of their training text: guard this folder as you do the records.\n\n"
        "Strict entity scores on the dev records, which also chose the epoch and so flatter it a little:\n\n"
        f"| label | precision | recall | F1 | entities |\n| --- | --- | --- | --- | --- |\n{rows}"
    )
