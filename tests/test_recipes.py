"""The fictional records, and the bundled model on the styles that it never saw."""

import tomllib
from random import Random

import pytest

from recipes.held_out import padded_transcripts, score_forms
from recipes.layout import about_someone_else, shuffle_slots, with_passages
from recipes.markup import HERE, parse, read_records, text_of, to_example
from recipes.noise import add_noise


@pytest.mark.parametrize(("form", "at_least"), [("incident", 1500), ("transcript", 500)])
def test_the_splits_share_no_record(form, at_least):
    training, dev, blind = ({*map(text_of, read_records(form, split))} for split in ("train", "dev", "blind"))
    assert len(training) >= at_least
    assert len(training | dev | blind) == len(training) + len(dev) + len(blind)
    for styles in tomllib.loads((HERE / "splits.toml").read_text(encoding="utf-8")).values():
        assert all((HERE / "records" / form / f"{style}.txt").exists() for style in styles[form])


def test_noise_and_layout_move_no_label():
    rng, passages = Random(0), read_records("transcript", "train", passages=True)
    for pieces in read_records("transcript", "dev"):
        changed = with_passages(shuffle_slots(pieces, rng), rng.sample(passages, 2), rng)
        example = to_example(add_noise(changed, rng, ["与此无关的话"]))
        found = [(example.text[e.start : e.end], e.label) for e in example.entities if "." in e.label]
        assert sorted(found) == sorted((piece.text, piece.role) for piece in pieces if piece.role)


def test_a_turn_about_someone_else_gives_no_values():
    example = to_example(about_someone_else(parse("问：你叫什么？答：我叫{name:张伟}。", "transcript"), Random(0)))
    assert "我" not in example.text
    assert [(entity.label, entity.text) for entity in example.entities] == [("person", "张伟")]


def test_the_bundled_model_keeps_its_accuracy(extractor):
    assert score_forms(extractor, "incident", read_records("incident", "dev"))[0].total.f1 > 88
    assert score_forms(extractor, "transcript", padded_transcripts("dev", 1000))[0].total.f1 > 90
