import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import EXAMPLES, labelled_lines, read_lines, run_zhailu, values, write_lines
from rich.progress import Progress

import zhailu
from zhailu.corpus.examples import Example, assign_layers, split_off, split_three_ways
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import evaluate
from zhailu.models import find_model
from zhailu.tagging.folder import ModelFolder
from zhailu.training import checkpoint, trainer
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.distillation import taught
from zhailu.training.experiment import runs
from zhailu.training.learning import Course
from zhailu.training.model import Model
from zhailu.training.office import train
from zhailu.training.pretrained import load_pretrained
from zhailu.training.running import torch_tagger
from zhailu.training.samples import make_samples
from zhailu.training.schedule import Schedule
from zhailu.training.starting import Origin, prepare_start
from zhailu.training.storage import build_from_delta, load_model, save_model
from zhailu.training.trainer import fit
from zhailu.training.word_vectors import read_vectors, train_vectors

QUIET = Progress(disable=True)


def course_on(data, **settings):
    training, dev = split_off(read_examples(data), 0.1, seed=0)
    return Course(training=training, dev=dev, **settings)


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
    outcome = train(
        course_on(data, epochs=12), Origin(name=str(tiny_bert), arch="bert-bilstm-crf"), tmp_path / "m", QUIET
    )
    assert outcome.before is None
    assert outcome.after.total.f1 > 95


def test_the_best_epoch_is_kept(data, tiny_bert):
    examples = read_examples(data)[:20]
    layers = assign_layers(examples)
    model = Model.from_pretrained(load_pretrained(str(tiny_bert)), ARCHITECTURES["bert-crf"], layers)
    samples = list(make_samples(examples, layers, model.manifest, model.vocabulary))
    seen = []

    def score(tagger):
        seen.append(tagger.transitions["layer1"])
        return {"f1": [10, 30, 20][len(seen) - 1]}

    fit(model, lambda _: samples, score, Schedule(epochs=3), QUIET)
    assert [np.array_equal(model.transitions()["layer1"], table) for table in seen] == [False, True, False]


def test_a_student_learns_from_the_teacher_alone(trained, data, tiny_bert):
    teacher, examples = zhailu.load(trained).tagger, read_examples(data)
    torch.manual_seed(0)
    student = Model.from_pretrained(load_pretrained(str(tiny_bert)), ARCHITECTURES["compact"], teacher.manifest.layers)
    unlabelled = make_samples([Example(e.text, ()) for e in examples], (), student.manifest, student.vocabulary)
    lessons = list(taught(unlabelled, teacher, teacher.manifest.layers))
    schedule = Schedule(epochs=5, batch_tokens=128)
    epochs = fit(student, lambda _: lessons, lambda t: {"f1": evaluate(t, examples).total.f1}, schedule, QUIET)
    assert epochs[-1]["f1"] > 95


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


def test_a_broken_off_training_ends_as_an_unbroken_one_does(data, tiny_bert, tmp_path, monkeypatch):
    def weights(name, seed=0):
        train(
            course_on(data, epochs=2, seed=seed), Origin(name=str(tiny_bert), arch="bert-crf"), tmp_path / name, QUIET
        )
        return (tmp_path / name / "weights.safetensors").read_bytes()

    steps, batch_loss, stop_at = [], trainer.batch_loss, None

    def counted(model, batch):
        steps.append(batch)
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        return batch_loss(model, batch)

    monkeypatch.setattr(trainer, "batch_loss", counted)
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_SECONDS", 0)
    unbroken, whole = weights("unbroken"), len(steps)
    stop_at = 2 * whole - 3
    with pytest.raises(KeyboardInterrupt):
        weights("broken")
    assert not (tmp_path / "broken").exists()
    assert weights("broken") == unbroken
    assert len(steps) == 2 * whole + 1
    assert weights("other", seed=1) != unbroken
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "other", "unbroken"]


def test_new_layers_inherit_labels_by_name():
    text = "报警人张伟称其手机在河湾市场被盗。"
    example = Example(text, (zhailu.Entity("location", "河湾市场", 10, 14), zhailu.Entity("person", "张伟", 3, 5)))
    start = prepare_start(Origin(name="fast"), [example], 0)
    assert [layer.labels for layer in start.model.manifest.layers] == [("location", "person")]
    assert evaluate(start.tagger(), [example]).total.f1 == 100


def test_a_label_that_was_looked_for_and_never_found_still_gets_a_layer():
    example = Example("张伟", (zhailu.Entity("PER", "张伟", 0, 2),), labels=frozenset({"PER", "rare"}))
    assert assign_layers([example])[0].labels == ("PER", "rare")


def test_the_way_a_gpu_runs_a_model_fills_the_same_forms(extractor):
    texts = [line["text"] for line in read_lines(EXAMPLES / "incidents.jsonl")]
    in_torch = zhailu.Extractor(torch_tagger(find_model("fast"), "cpu"))
    expected, found = (list(map(values, one.extract_many(texts, form="incident"))) for one in (extractor, in_torch))
    assert found == expected
    assert all(expected)


def test_a_trained_folder_goes_on_with_a_new_label_and_keeps_its_form(trained, tmp_path):
    def with_item(line):
        at = line["text"].find("手机")
        return line | {"entities": line["entities"] + [{"start": at, "end": at + 2, "label": "物品"}] * (at > 0)}

    more = write_lines(tmp_path / "more.jsonl", map(with_item, labelled_lines(150, seed=2)))
    outcome = train(course_on(more, epochs=8), Origin(name=str(trained)), tmp_path / "more", QUIET)
    assert outcome.before.total.f1 < 90 < outcome.after.total.f1
    extractor, text = zhailu.load(tmp_path / "more"), "刘芳在人民路丢了手机。"
    assert values(extractor.extract(text)) == {"PER": ["刘芳"], "LOC": ["人民路"], "物品": ["手机"]}
    assert "| F1 before | F1 after |" in (tmp_path / "more" / "CARD.md").read_text(encoding="utf-8")


def test_the_default_start_downloads_nothing(data, tmp_path):
    empty = {**os.environ, "ZHAILU_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    status, _, messages = run_zhailu("train", data, "-o", tmp_path / "model", env=empty)
    assert status == 2
    assert "zhailu models build accurate" in messages


def test_characters_that_keep_the_same_company_get_like_vectors():
    texts = [f"{name}报警" for name in "赵钱孙李"] * 5 + [f"共{digit}元" for digit in "1234"] * 5
    vectors = train_vectors(texts, 8, 0)
    nearest = sorted(vectors, key=lambda other: -torch.cosine_similarity(vectors["赵"], vectors[other], dim=0))
    assert set(nearest[:4]) == set("赵钱孙李")


def test_word2vecs_two_file_formats(tmp_path):
    rows = {"报警": [1.0, 2.0], "张": [0.5, -1.0], "a": [1.3563156e-19, 4.0]}  # That number's bytes are spaces.
    lines = (f"{word} {' '.join(map(str, numbers))} \r\n" for word, numbers in rows.items())
    (tmp_path / "v.txt").write_bytes(f"3 2\r\n{''.join(lines)}".encode())
    packed = b"".join(
        f"{word} ".encode() + np.array(numbers, "<f4").tobytes() + b"\n" for word, numbers in rows.items()
    )
    (tmp_path / "v.bin").write_bytes(b"3 2\n" + packed)
    for name in ("v.txt", "v.bin"):
        found = {word: vector.tolist() for word, vector in read_vectors(tmp_path / name).items()}
        assert found == {word: pytest.approx(rows[word]) for word in "张a"}
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-7])
        with pytest.raises(zhailu.ZhailuError, match="not in word2vec's"):
            read_vectors(tmp_path / name)


def test_word2vec_from_a_file(data, tmp_path):
    vectors = train_vectors([example.text for example in read_examples(data)], 24, 0)
    lines = (f"{word} {' '.join(map(str, vector.tolist()))}\n" for word, vector in vectors.items())
    (tmp_path / "vectors.txt").write_text(f"{len(vectors)} 24\n{''.join(lines)}", encoding="utf-8")
    origin = Origin(arch="word2vec-cnn-lstm", vectors=tmp_path / "vectors.txt")
    train(course_on(data, epochs=6), origin, tmp_path / "model", QUIET)
    extractor = zhailu.load(tmp_path / "model")
    assert extractor.tagger.manifest.architecture.width == 24
    assert values(extractor.extract("刘芳在人民路丢了手机。")) == {"PER": ["刘芳"], "LOC": ["人民路"]}


def test_distilling_from_an_unlabelled_archive(trained, tmp_path):
    archive = write_lines(tmp_path / "archive.jsonl", ({"text": line["text"]} for line in labelled_lines(400, seed=3)))
    status, printed, messages = run_zhailu("distill", archive, "--model", trained, "--epochs", 3, "-o", tmp_path / "m")
    assert status == 0, messages
    assert "against the teacher" in printed
    student = zhailu.load(tmp_path / "m")
    assert student.tagger.manifest.architecture.encoder == "compact"
    assert values(student.extract("在陆大海家门口被盗。")) == {"PER": ["陆大海"], "LOC": ["陆大海家门口"]}


def test_an_experiment_runs_each_model_once_and_draws_its_charts(data, tiny_bert, tmp_path, monkeypatch):
    study = runs.Study(*split_three_ways(read_examples(data), (8, 1, 1), seed=0), bert=str(tiny_bert), epochs=2)
    archs, begun, run = ["word2vec-bigru-crf", "word2vec-bigru-selfatt-crf", "bert-cnn-lstm"], [], runs._run
    monkeypatch.setattr(runs, "_run", lambda study, arch, *rest: begun.append(arch) or run(study, arch, *rest))
    runs.run_study(study, archs[:1], [0], tmp_path, QUIET)
    table = runs.run_study(study, archs, [0], tmp_path, QUIET)
    assert begun == archs == [row.split()[1] for row in table.splitlines()[2:]]
    assert {path.name for path in tmp_path.glob("*.svg")} == {"attention.svg", "curves.svg", "labels.svg"}
    with pytest.raises(zhailu.ZhailuError, match="other data"):
        runs.run_study(replace(study, test=study.dev), archs, [0], tmp_path, QUIET)
