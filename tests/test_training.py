import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from conftest import labelled_lines, run_zhailu, values, write_lines
from rich.progress import Progress

import zhailu
from zhailu.corpus.examples import Example, assign_layers
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import evaluate
from zhailu.tagging.folder import ModelFolder
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.distillation import taught
from zhailu.training.from_files import train_from_files
from zhailu.training.model import Model
from zhailu.training.pretrained import load_pretrained
from zhailu.training.samples import make_samples
from zhailu.training.storage import build_from_delta, load_model, save_model
from zhailu.training.trainer import Schedule, fit

QUIET = Progress(disable=True)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("data") / "训练.jsonl", labelled_lines(150))


@pytest.fixture(scope="module")
def trained(data, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "模型"
    status, _, messages = run_zhailu("train", data, "--from", tiny_bert, "--epochs", 12, "-o", folder)
    assert status == 0, messages
    assert "epoch 12: dev F1" in messages
    return folder


def test_a_trained_model_learns_nested_entities(trained, tmp_path):
    test = write_lines(tmp_path / "test.jsonl", labelled_lines(40, seed=1))
    status, printed, _ = run_zhailu("evaluate", test, "--model", trained, "--json")
    report = json.loads(printed.splitlines()[-1])
    assert (status, report["mode"], set(report["labels"])) == (0, "strict", {"PER", "LOC"})
    assert report["f1"] > 95
    assert values(zhailu.load(trained).extract("在陆大海家门口被盗。")) == {"PER": ["陆大海"], "LOC": ["陆大海家门口"]}


def test_a_copied_model_runs_without_torch_or_a_connection(trained, tmp_path):
    program = (
        "import sys\n"
        "sys.modules.update(torch=None, transformers=None, onnx=None, safetensors=None)\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and sys.exit(event))\n"
        "import zhailu\n"
        "print(ascii(zhailu.load(sys.argv[1]).extract('韦小岚在青石镇丢了手机。').fields['PER'][0].value))"
    )
    copy = shutil.copytree(trained, tmp_path / "copy")
    assert subprocess.check_output([sys.executable, "-c", program, copy], text=True).strip() == ascii("韦小岚")


def test_the_second_papers_model_trains_on_bio_columns(tiny_bert, tmp_path):
    rows = []
    for line in labelled_lines(120):
        tags = ["O"] * len(line["text"])
        for span in line["entities"]:
            tags[span["start"] : span["end"]] = [f"B-{span['label']}"] + [f"I-{span['label']}"] * (
                span["end"] - span["start"] - 1
            )
        rows += [*map(" ".join, zip(line["text"], tags, strict=True)), ""]
    (data := tmp_path / "train.bio").write_text("\n".join(rows), encoding="utf-8")
    settings = {"dev": None, "arch": "bert-bilstm-crf", "start": str(tiny_bert), "epochs": 12, "seed": 0}
    assert train_from_files(data, tmp_path / "model", progress=QUIET, **settings) > 95


def test_the_best_epoch_is_kept(data, tiny_bert):
    examples = read_examples(data)[:20]
    layers = assign_layers(examples)
    model = Model.from_pretrained(load_pretrained(str(tiny_bert)), ARCHITECTURES["bert-crf"], layers)
    samples = list(make_samples(examples, layers, model.manifest, model.vocabulary))
    seen = []

    def score(tagger):
        seen.append(tagger.transitions["layer1"])
        return [10, 30, 20][len(seen) - 1]

    fit(model, lambda _: samples, score, Schedule(epochs=3), QUIET)
    assert [np.array_equal(model.transitions()["layer1"], table) for table in seen] == [False, True, False]


def test_a_student_learns_from_the_teacher_alone(trained, data, tiny_bert):
    teacher, examples = zhailu.load(trained).tagger, read_examples(data)
    torch.manual_seed(0)
    student = Model.from_pretrained(load_pretrained(str(tiny_bert)), ARCHITECTURES["compact"], teacher.manifest.layers)
    unlabelled = make_samples([Example(e.text, ()) for e in examples], (), student.manifest, student.vocabulary)
    lessons = list(taught(unlabelled, teacher, teacher.manifest.layers))
    schedule = Schedule(epochs=5, batch_tokens=128)
    assert (
        max(fit(student, lambda _: lessons, lambda tagger: evaluate(tagger, examples).total.f1, schedule, QUIET)) > 95
    )


def test_a_delta_builds_on_its_own_base_only(trained, tiny_bert, data, tmp_path):
    from transformers import BertModel

    save_model(load_model(ModelFolder(trained)), tmp_path / "delta", card="card", delta_only=True)
    delta, base = ModelFolder(tmp_path / "delta"), shutil.copytree(tiny_bert, tmp_path / "bert")
    build_from_delta(delta, tmp_path / "built", str(base), companion=ModelFolder(trained))
    assert evaluate(zhailu.load(tmp_path / "built").tagger, read_examples(data)).total.f1 > 95
    shutil.rmtree(tmp_path / "built" / "companion")
    with pytest.raises(zhailu.ZhailuError, match="companion"):
        zhailu.load(tmp_path / "built")

    BertModel(BertModel.from_pretrained(base).config).save_pretrained(base)
    with pytest.raises(zhailu.ZhailuError, match="not the weights"):
        build_from_delta(delta, tmp_path / "other", str(base))
    assert not (tmp_path / "other").exists()


def test_an_existing_model_is_not_overwritten(trained, data, tiny_bert):
    before = (trained / "manifest.json").read_bytes()
    status, _, message = run_zhailu("train", data, "--from", tiny_bert, "-o", trained)
    assert (status, (trained / "manifest.json").read_bytes()) == (2, before)
    assert "already exists" in message
