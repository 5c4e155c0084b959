import json
import random

import pytest
from conftest import labelled_lines, run_zhailu, write_lines
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, Entities

from zhailu import Entity
from zhailu.corpus.audit import audit
from zhailu.corpus.comparison import Comparison
from zhailu.corpus.examples import Example, assign_layers, split_off, split_three_ways
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import Report
from zhailu.corpus.swapping import Swapper


def entities(tags):
    return [Entity(e.tag, "", e.start, e.end) for e in Entities([tags], IOB2).entities[0]]


def test_scores_equal_seqevals_strict_mode():
    rng, names = random.Random(0), ["O", "B-PER", "I-PER", "I-PER", "B-LOC", "I-LOC"]
    gold = [rng.choices(names, k=12) for _ in range(200)]
    predicted = [[tag if rng.random() < 0.8 else rng.choice(names) for tag in tags] for tags in gold]
    pairs = zip(map(entities, gold), map(entities, predicted), strict=True)
    ours = Report(Comparison(Example("", ()), *pair) for pair in pairs).to_dict()
    theirs = classification_report(gold, predicted, mode="strict", scheme=IOB2, output_dict=True)
    for mine, name in ((ours, "micro avg"), (ours["labels"]["PER"], "PER"), (ours["labels"]["LOC"], "LOC")):
        expected = [100 * theirs[name][figure] for figure in ("precision", "recall", "f1-score")]
        assert [mine["precision"], mine["recall"], mine["f1"]] == pytest.approx(expected, abs=0.006)


def test_only_overlapping_labels_are_parted_and_a_split_shares_no_text(tmp_path):
    examples = read_examples(write_lines(tmp_path / "a.jsonl", labelled_lines(200)))
    assert len(assign_layers(examples)) == 2
    assert len(assign_layers([example for example in examples if "家" not in example.text])) == 1
    training, dev = split_off(examples, 0.1, seed=0)
    assert len(training) + len(dev) == 200
    assert dev
    assert {e.text for e in training}.isdisjoint(e.text for e in dev)


@pytest.mark.parametrize(("parts", "sizes"), [((8, 1, 1), [240, 30, 30]), ((70, 15, 15), [210, 45, 45])])
def test_three_way_splits_follow_their_seed(parts, sizes):
    examples = [Example(str(n), ()) for n in range(300)]
    splits = split_three_ways(examples, parts, seed=1)
    assert list(map(len, splits)) == sizes
    assert len({example.text for split in splits for example in split}) == 300
    assert splits == split_three_ways(examples, parts, seed=1) != split_three_ways(examples, parts, seed=2)


def test_the_audit_names_duplicates_and_rare_labels():
    def example(text, label, place):
        return Example(text, (Entity(label, text[0], 0, 1),), place=place)

    training = [*(example(f"张{n}", "PER", f"a:{n}") for n in range(10)), example("张0", "PRE", "a:10")]
    assert list(map(str, audit(training, [example("张3", "PER", "b:1"), example("京", "LOC", "b:2")]))) == [
        "a:10: the same text has other labels at a:0",
        "a:10: PRE is rare, or misspelt: training has 1 of it",
        "b:1: the same text is at a:3; scores will flatter",
        "b:2: training has no LOC, so it cannot be learned",
    ]


def test_swapping_keeps_nested_spans_on_their_words(tmp_path):
    examples = read_examples(write_lines(tmp_path / "a.jsonl", labelled_lines(50)))
    swapper, rng = Swapper(examples), random.Random(0)
    swapped = [swapper.swapped(example, 1.0, rng) for example in examples]
    assert sum(new.text != old.text for new, old in zip(swapped, examples, strict=True)) > 40
    known = {(entity.label, entity.text) for example in examples for entity in example.entities}
    assert {(e.label, example.text[e.start : e.end]) for example in swapped for e in example.entities} <= known


def test_each_mistake_has_one_kind():
    wanted = entities(["B-PER", "I-PER", "O", "B-LOC", "O", "B-PER", "O", "O", "B-LOC"])
    given = entities(["B-PER", "O", "O", "B-PER", "O", "O", "O", "B-LOC", "B-LOC"])
    mistakes = Comparison(Example("", ()), wanted, given).mistakes()
    assert [(m.kind, (m.wanted or m.given).start) for m in mistakes] == [
        ("boundary", 0),
        ("label", 3),
        ("missed", 5),
        ("spurious", 7),
    ]


def test_the_interval_is_the_binomial_one_for_records_of_one_entity():
    right, wrong = (Comparison(Example("", ()), entities(["B-PER"]), entities([tag])) for tag in ("B-PER", "B-LOC"))
    margin = 196 * (0.8 * 0.2 / 400) ** 0.5
    assert Report([right] * 320 + [wrong] * 80).f1_interval() == pytest.approx((80 - margin, 80 + margin), abs=0.5)


def test_whole_forms_are_scored_and_their_errors_shown(tmp_path):
    text = "报警人张伟称其手机在河湾市场门口被盗，电话138 0013 8000。"
    right = {"caller": ["张伟"], "location": ["河湾市场门口"], "caller_phone": ["13800138000"]}
    records = [{"text": text, "fields": right}, {"text": text, "fields": right | {"people": ["<b>李四"]}}]
    data, page = write_lines(tmp_path / "forms.jsonl", records), tmp_path / "errors.html"
    _, printed, _ = run_zhailu("evaluate", data, "--form", "incident", "--errors", page, "--json")
    report = json.loads(printed)
    assert (report["precision"], report["recall"], report["fully_right"]) == (100, 85.71, 50)
    assert "missed: 1" in page.read_text(encoding="utf-8")
    assert "&lt;b&gt;李四" in page.read_text(encoding="utf-8")
