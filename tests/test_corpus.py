import random

import pytest
from conftest import labelled_lines, write_lines
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, Entities

from zhailu import Entity, ZhailuError
from zhailu.corpus.examples import assign_layers, split_off
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import Report


def entities(tags):
    return [Entity(e.tag, "", e.start, e.end) for e in Entities([tags], IOB2).entities[0]]


def test_scores_equal_seqevals_strict_mode():
    rng, names = random.Random(0), ["O", "B-PER", "I-PER", "I-PER", "B-LOC", "I-LOC"]
    gold = [rng.choices(names, k=12) for _ in range(200)]
    predicted = [[tag if rng.random() < 0.8 else rng.choice(names) for tag in tags] for tags in gold]
    report = Report()
    for wanted, given in zip(gold, predicted, strict=True):
        report.add_entities(entities(wanted), entities(given))
    ours = report.to_dict()
    theirs = classification_report(gold, predicted, mode="strict", scheme=IOB2, output_dict=True)
    for mine, name in ((ours, "micro avg"), (ours["labels"]["PER"], "PER"), (ours["labels"]["LOC"], "LOC")):
        expected = [100 * theirs[name][figure] for figure in ("precision", "recall", "f1-score")]
        assert [mine["precision"], mine["recall"], mine["f1"]] == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(
    ("encoding", "gap", "line_end"), [("utf-8", " ", "\n"), ("gb18030", "\t", "\r\n"), ("utf-16", "  ", " \n")]
)
def test_bio_columns(tmp_path, encoding, gap, line_end):
    rows = ["张|B-PER", "伟|I-PER", "李|B-PER", " |O", "报|O", "警|O", "", "", "在|O", "南|B-LOC", "宁|I-LOC"]
    (path := tmp_path / "a.txt").write_bytes(line_end.join(rows).replace("|", gap).encode(encoding))
    first, second = read_examples(path)
    assert (first.text, first.entities) == ("张伟李 报警", (Entity("PER", "张伟", 0, 2), Entity("PER", "李", 2, 3)))
    assert second.entities == (Entity("LOC", "南宁", 1, 3),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("张 O\n伟 I-PER", "line 2: I-PER follows no B-PER"),
        ("张 B-PER\n伟", "line 2: expected a character"),
        ('{"text": "ab", "entities": []}\n{"text"', "line 2: not valid JSON"),
        ('{"text": "ab"}', "line 1: entities: Field required"),
        ('{"text": "ab", "entities": [{"start": 1, "end": 3, "label": "X"}]}', "line 1: span 1:3"),
        ('{"text": "abc", "entities": [{"start": 0, "end": 1, "label": "X", "text": "ab"}]}', "ends are exclusive"),
        ("", "no labelled entity"),
    ],
)
def test_bad_labels_are_named_with_their_line(tmp_path, content, message):
    (path := tmp_path / "data").write_text(content, encoding="utf-8")
    with pytest.raises(ZhailuError, match=message):
        read_examples(path)


def test_only_overlapping_labels_are_parted_and_a_split_shares_no_text(tmp_path):
    examples = read_examples(write_lines(tmp_path / "a.jsonl", labelled_lines(200)))
    assert len(assign_layers(examples)) == 2
    assert len(assign_layers([example for example in examples if "家" not in example.text])) == 1
    training, dev = split_off(examples, 0.1, seed=0)
    assert len(training) + len(dev) == 200
    assert dev
    assert {e.text for e in training}.isdisjoint(e.text for e in dev)
