"""From an office's labelled records to a model folder."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w
import torch
from rich.progress import Progress

from zhailu.corpus.examples import (
    labels_of,
    overlapping_pairs,
    require_shared_label,
    settled_labels,
    with_stated_labels,
)
from zhailu.corpus.scoring import Report, evaluate
from zhailu.files.atomic import require_free
from zhailu.forms.definition import model_forms
from zhailu.tagging.folder import FORMS, ModelFolder
from zhailu.text import read_text
from zhailu.training.architectures import name_of
from zhailu.training.checkpoint import Figures, workspace_for
from zhailu.training.learning import Course, learn
from zhailu.training.starting import Origin, Start, prepare_start
from zhailu.training.storage import save_model
from zhailu.values import KINDS

_OWN_FORM = "entities.toml"


@dataclass(frozen=True)
class Outcome:
    before: Report | None
    """None where the start knew none of the labels."""
    after: Report


def train(
    course: Course, origin: Origin, output: Path, progress: Progress, *, teacher: ModelFolder | None = None
) -> Outcome:
    """`teacher` is the model that labelled the examples, if one did. Its forms are carried over."""
    require_free(output)
    require_shared_label(course.training, course.dev)
    labels = settled_labels(course.training)
    course = replace(course, dev=with_stated_labels(course.dev, labels | labels_of(course.dev)))

    torch.manual_seed(course.seed)
    start = prepare_start(origin, course.training, course.seed)
    layer_of = start.model.manifest.layer_of
    for example in course.training:
        if any(layer_of[a.label] == layer_of[b.label] for a, b in overlapping_pairs(example)):
            progress.console.print(f"{example.place}: two spans in one tag layer overlap; only the longer is learned")
    known = frozenset(start.kept.manifest.layer_of if start.kept else ())
    if start.unchanged and not start.kept:
        progress.console.print(f"the new model will have this data's labels alone, and no form of {start.description}")
    before = None
    if start.unchanged and not labels_of(course.dev).isdisjoint(start.unchanged.manifest.layer_of):
        before = evaluate(start.unchanged, course.dev)

    with workspace_for(output) as workspace:
        epochs = learn(start.model, course, workspace, progress, known=known)
        inside = None
        if start.companion:
            progress.console.print("now its companion")
            learn(start.companion, replace(course, epochs=None), workspace, progress, known=known)
        with start.model.on_device():
            outcome = Outcome(before, evaluate(start.tagger(), course.dev))
        with TemporaryDirectory(dir=workspace) as scratch:
            if start.companion:
                save_model(start.companion, Path(scratch, "companion"), card="The companion of the model around it.\n")
                inside = ModelFolder(Path(scratch, "companion"))
            card = _card(start, course, epochs, outcome, distilled=teacher is not None)
            forms = _forms(labels, layer_of, teacher or start.kept)
            save_model(start.model, output, card=card, forms=forms, companion=inside)
    return outcome


def _forms(labels: frozenset[str], known: Mapping[str, object], source: ModelFolder | None) -> dict[str, bytes]:
    """The source's form files, and if they leave out a label, a field for it in the form `entities`.

    A label that is named after a kind of value is read as that kind.
    """
    files = source.form_folder_contents() if source else {}
    forms = model_forms(known, source.form_files()) if source else {}
    in_forms = {field.label for form in forms.values() for field in form.fields.values()}
    if _OWN_FORM not in files and source:  # Kinds of mention need no form of their own.
        in_forms |= {label for label, layer in source.manifest.layer_of.items() if layer.mentions}
    if labels <= in_forms:
        return files
    fields = {
        label: {"column": label, "label": label, "kind": label if label in KINDS else "text"}
        for label in known
        if label in labels and label not in in_forms
    }
    form = tomllib.loads(read_text(source.path / FORMS / _OWN_FORM)) if source and _OWN_FORM in files else {}
    form = {"title": "实体"} | form | {"fields": form.get("fields", {}) | fields}
    return files | {_OWN_FORM: tomli_w.dumps(form).encode()}


def _card(start: Start, course: Course, epochs: list[Figures], outcome: Outcome, *, distilled: bool) -> str:
    after, before = outcome.after.to_dict(), outcome.before.to_dict() if outcome.before else None
    earlier = {**before["labels"], None: before} if before else {}
    rows = "".join(
        f"| {label or 'all'} | {earlier.get(label, {}).get('f1', '-')} "
        f"| {row['f1']} | {row['precision']} | {row['recall']} | {row['support']} |\n"
        for label, row in (*after["labels"].items(), (None, after))
    )
    use = "which also chose the epoch and so flatter it a little" if course.choose_epoch else "which chose nothing"
    return (
        f"# A zhailu model\n\n`{name_of(start.model.manifest.architecture)}` from `{start.description}`, "
        f"trained for {len(epochs)} epochs with seed {course.seed} on {len(course.training):,} "
        f"{'model-labelled ' if distilled else ''}records.\n"
        "Weights can hold traces of their training text: guard this folder as you do the records.\n\n"
        f"Strict entity scores on {len(course.dev):,} held-out records, {use}:\n\n"
        "| label | F1 before | F1 after | precision | recall | entities |\n"
        f"| --- | --- | --- | --- | --- | --- |\n{rows}"
    )
