"""Sound files are mangled. A parser may refuse the result, but only with its own error."""

import json
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import zhailu
from zhailu.corpus.formats import read_examples
from zhailu.forms.definition import read_form
from zhailu.values import KINDS, read_value

FUZZ = settings(max_examples=300, deadline=None, derandomize=True, database=None)
MODEL = Path(__file__).parent / "released" / "model-1"
PIECES = [
    *'"[]{},:;/=.- \t\n\r0O😀\ufeff\0²٣',
    "null",
    "true",
    "-1",
    "1e999",
    "9" * 30,
    "\\ud800",
    "B-",
    "E-X",
    "/o",
    '""',
]
SPAN = {"start": 1, "end": 3, "text": "张伟"}
LABELLED = [
    "张 B-PER\n伟 E-PER\n在 O\n\n京 S-LOC\n",
    "张/nr 伟/nr 去/v [南宁/ns 医院/n]nt 。/w\n",
    *(
        json.dumps(record, ensure_ascii=False)
        for record in (
            {"text": "😀张伟", "entities": [SPAN | {"label": "P"}], "labelled_for": ["P"], "fields": {"a": ["b"]}},
            {"text": "😀张伟", "label": {"P": {"张伟": [[1, 2]]}}},
            {"context": "😀张伟", "entities": [{"label": "P", "span": ["1;3"]}]},
            {"text": "😀\r\n张伟", "label": [[3, 5, "P"]]},
            [{"data": {"text": "😀张伟"}, "annotations": [{"result": [{"value": SPAN | {"labels": ["P"]}}]}]}],
        )
    ),
]
FORM = 'extends = "incident"\nexclude = ["民警"]\n[add]\n"person" = ["阿福"]\n[fields.x]\ncolumn = "某"\nlabel = "time"\nkind = "date"\nmany = false\nagrees_with = ["caller"]\n'  # noqa: E501
VALUE_WORDS = [
    *"0123456789一二两三十廿卅百千万亿零点半年月日号时分秒元块角毛.:-/~至到族国桂AXW+ ²٣〇",
    "昨晚",
    "次日",
    "9999",
    "0000",
    "年级",
]


@st.composite
def mangled(draw, *sound):
    text = draw(st.sampled_from(sound))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + draw(st.integers(0, 4)) :]
    return text


@st.composite
def with_another_value(draw, document):
    """One value somewhere inside is replaced, which leaves the syntax sound."""
    if isinstance(document, dict | list) and document and draw(st.integers(0, 5)):
        key = draw(st.sampled_from(list(document) if isinstance(document, dict) else range(len(document))))
        changed = document.copy()
        changed[key] = draw(with_another_value(document[key]))
        return changed
    return draw(
        st.sampled_from([None, True, -1, 0, 2, 10**30, 0.5, float("nan"), "", "x", "\ud800", [], [[]], {}, {"": {}}])
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def assert_sound(examples):
    for found in examples:
        found.text.encode()
        assert all(e.label.encode() and e.text and e.text == found.text[e.start : e.end] for e in found.entities)


@FUZZ
@given(mangled(*LABELLED) | st.sampled_from(LABELLED[2:]).map(json.loads).flatmap(with_another_value).map(json.dumps))
def test_labelled_data(folder, content):
    (folder / "data").write_bytes(content.encode())
    with suppress(zhailu.ZhailuError):
        assert_sound(read_examples(folder / "data", skip_faulty=True))


@FUZZ
@given(mangled("T1\tP 1 3\t张伟\nT2\tL 4 5;6 7\t南 宁\nR1\tAt Arg1:T1 Arg2:T2\n"))
def test_brat(folder, content):
    (folder / "a.txt").write_bytes("😀张伟在南\n宁".encode())
    (folder / "a.ann").write_bytes(content.encode())
    with suppress(zhailu.ZhailuError):
        assert_sound(read_examples(folder / "a.ann"))


@FUZZ
@given(mangled(FORM))
@example('extends = "incident"\nexclude = "\\u0000"')
@example("a = " + "[" * 5000)
def test_form_files(folder, extractor, content):
    (folder / "form.toml").write_bytes(content.encode())
    with suppress(zhailu.ZhailuError):
        form = read_form(folder / "form.toml")
        assert extractor.extract("民警接张伟报警，3月5日阿福打人。", form=form).fields.keys() <= form.fields.keys()


@settings(FUZZ, max_examples=120)
@given(with_another_value(json.loads((MODEL / "manifest.json").read_bytes())))
def test_manifests(folder, manifest):
    model = shutil.copytree(MODEL, folder / "model", dirs_exist_ok=True)
    (model / "manifest.json").write_text(json.dumps(manifest))
    with suppress(zhailu.ZhailuError):
        result = zhailu.load(model).extract("在陆大海家门口被盗。")
        assert 0 <= result.doubt <= 1


@FUZZ
@given(st.lists(st.sampled_from(VALUE_WORDS), max_size=14).map("".join), st.none() | st.datetimes())
def test_values(words, reported_at: datetime | None):
    for kind in KINDS:
        reading = read_value(kind, words, reported_at)
        assert reading is None or reading.value
