"""Folding, offsets and windows, with a stand-in network whose right answers are known."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhailu.corpus.examples import Example
from zhailu.results import Entity
from zhailu.tagging.manifest import Architecture, Layer, Manifest
from zhailu.tagging.tagger import Tagger
from zhailu.tagging.vocabulary import CLOSING, OPENING, RARE_HAN, UNKNOWN
from zhailu.tagging.windows import cut_windows
from zhailu.training.folding import build_vocabulary
from zhailu.training.samples import make_samples

VOCABULARY = build_vocabulary(set("张国问答无：，。end1"))
LAYER = Layer(name="names", labels=("name",), subject="name")
MANIFEST = Manifest(architecture=Architecture(encoder="compact", context="none"), layers=(LAYER,), window=64)


def ids(text):
    return VOCABULARY.encode(text).ids.tolist()


def tag(text, seen=None):
    """Tags 张 and any 国 or e after it."""

    def network(windows):
        for window in windows:
            if seen is not None:
                seen.append(window.tolist())
            tags = np.where(window == ids("张")[0], 1, np.where(np.isin(window, ids("国e")), 2, 0))
            yield 30 * np.eye(3, dtype=np.float32)[tags]

    tagger = Tagger(MANIFEST, VOCABULARY, {"names": np.zeros((3, 3), np.float32)}, network)
    return tagger.tag([text], [LAYER])[0].entities


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("國張", "国张"),
        ("ＥＮ１", "en1"),
        ("Ễ", "e"),
        ("Đ", "d"),
        (":,", "：，"),
        ("张\u200b国", "张国"),
        ("\r\n", "\n"),
        ("　 \xa0", " "),
    ],
)
def test_folding(typed, usual):
    assert ids(typed) == ids(usual)
    assert UNKNOWN not in ids(typed)


def test_blanks_and_rare_characters_have_tokens_of_their_own():
    assert len(set(ids(" \t\n_😀𬀩"))) == 6
    assert ids("𬀩\ue863") == [RARE_HAN, RARE_HAN]


@pytest.mark.parametrize("name", ["张国", "張\u200c國", unicodedata.normalize("NFD", "张Ễ"), "张Ｅ"])
def test_answers_are_cut_from_the_original(name):
    before = "\ufeff　 👩‍👩‍👧\r\n𬀩\ud83d"
    assert tag(f"{before}{name}。") == [Entity("name", name, len(before), len(before) + len(name))]


@pytest.mark.parametrize("before", range(30, 130, 3))
def test_no_span_is_cut_at_an_edge_even_one_longer_than_a_window(before):
    name = "张" + "国" * 90
    assert [(e.start, e.text) for e in tag("无" * before + name + "无" * 70)] == [(before, name)]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["问：", "答：", "\n", "。", "无" * 30, " ", "\u200b", "😀"]), max_size=60).map("".join)
)
def test_windows_count_each_token_once(text):
    tokens = VOCABULARY.encode(text)
    windows = cut_windows(tokens, 64)
    assert [n for w in windows for n in range(w.keep_start, w.keep_end)] == list(range(len(tokens.ids)))
    assert all(w.start <= w.keep_start < w.keep_end <= w.end <= w.start + 64 for w in windows)


def test_a_later_window_opens_with_the_subject_and_a_question_in_training_too():
    text = "张国。" + "问：无无。答：无无。" * 12
    seen = []
    tag(text, seen)
    assert seen[1][:6] == [OPENING, *ids("张国"), CLOSING, *ids("问：")]
    samples = make_samples([Example(text, (Entity("name", "张国", 0, 2),))], [LAYER], MANIFEST, VOCABULARY)
    assert [sample.ids.tolist() for sample in samples] == seen
