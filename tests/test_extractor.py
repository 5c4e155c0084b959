"""The Python API and the bundled model."""

import itertools
import os
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import values

import zhailu
from zhailu import ZhailuError
from zhailu.models import BUNDLED

INCIDENT = (
    "3月5日晚8时许，报警人黄丽娟（电话139 0013 9000）称"
    "其停在青石镇河湾路12号门口的桂A·12345轿车被陆大海划伤，修理费两千八。"
)
TRANSCRIPT = (
    "询问人：李建国\n翻译：农志远，男，壮族，电话13800138000。\n问：你的基本情况？\n"
    "答：我叫阮氏梅，女，1995年3月7日出生，越南人，京族，"
    "读到九年级，家住越南谅山省高禄县同登镇，电话0912345678。\n"
)
ABOUT_OTHERS = (
    "问：和你一起来的还有谁？\n答：还有黄文勇，男，1988年生，小学文化，他住凭祥市北环路8号，他的电话是0987654321。\n"
)


def test_an_incident(extractor):
    assert values(extractor.extract(INCIDENT, form="incident")) == {
        "caller": ["黄丽娟"],
        "caller_phone": ["13900139000"],
        "location": ["青石镇河湾路12号门口"],
        "time": ["3月5日晚8时许"],
        "people": ["陆大海"],
        "amount": ["2800"],
        "plate": ["桂A12345"],
    }


@pytest.mark.parametrize("pages", [0, 80])
def test_a_transcript_takes_only_the_subjects_values_however_long(extractor, pages):
    text = TRANSCRIPT + ABOUT_OTHERS * pages + "问：你现在住在哪里？\n答：我现在租住在东兴市新华路21号。"
    assert values(extractor.extract(text, form="transcript")) == {
        "name": ["阮氏梅"],
        "gender": ["女"],
        "birth": ["1995-03-07"],
        "country": ["越南"],
        "ethnicity": ["京族"],
        "education": ["初中"],
        "phone": ["0912345678"],
        "address": ["越南谅山省高禄县同登镇"],
        "residence": ["东兴市新华路21号"],
    }


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("\u3000 报案人：\u3000\u3000蒙秀英\t手机  13900139000", ["蒙秀英", "13900139000"]),
        ("\u200d\ufeff🚗车主黄\ue050明称，同事岑立新也在。", ["黄\ue050明", "岑立新"]),
        ("陆𠮷安家住那㟖村8号。", ["陆𠮷安", "那㟖村8号"]),
        ("陈文雄（TRẦN VĂN HÙNG）的护照是B0000002。", ["陈文雄", "TRẦN VĂN HÙNG", "B0000002"]),
        (unicodedata.normalize("NFD", "我叫LÊ THỊ HÀ，越南人。"), [unicodedata.normalize("NFD", "LÊ THỊ HÀ"), "越南"]),
        ("号牌粤B1C002PHONE13900139000司机蒙秀英", ["粤B1C002", "13900139000", "蒙秀英"]),
        ("阿依古丽·吐尔逊与范氏玉兰发生争吵。", ["阿依古丽·吐尔逊", "范氏玉兰"]),
        ("1.现金3.5万元2.手表一块，价值420元8角", ["3.5万元", "420元8角"]),
        ("巡逻至此一切正常" * 54 + "事主住云溪县白沙镇上坝村二组7号", ["云溪县白沙镇上坝村二组7号"]),
    ],
    ids=["blanks", "invisible", "rare", "latin", "decomposed", "run-together", "minority", "list", "window-edge"],
)
def test_mentions_and_their_offsets(extractor, text, mentions):
    entities = extractor.extract(text, form="incident").entities
    assert [text[entity.start : entity.end] for entity in entities] == [entity.text for entity in entities] == mentions


def test_another_persons_value_is_not_borrowed(extractor):
    incident = values(extractor.extract("蒙秀英来电称，韦强（手机13900139000）正在殴打覃立新。", form="incident"))
    assert incident == {"caller": ["蒙秀英"], "people": ["韦强", "覃立新"]}
    text = "问：说说你家的情况。\n答：母亲范氏兰，1968年生，初中文化。我叫陈文雄，1992年出生。"
    assert values(extractor.extract(text, form="transcript")) == {"name": ["陈文雄"], "birth": ["1992"]}


@pytest.mark.parametrize("text", ["", " \n", "\u200b"])
def test_an_empty_text_gives_an_empty_form(extractor, text):
    result = extractor.extract(text, form="incident")
    assert (result.fields, result.entities, result.needs_review) == ({}, [], False)


def test_a_result_depends_on_no_neighbour_or_thread(extractor):
    texts = [INCIDENT, "", INCIDENT[:20], TRANSCRIPT * 12, "云溪县顺达汽修厂"] * 4
    alone = [extractor.extract(text, form="incident") for text in texts]
    assert list(extractor.extract_many(texts, form="incident")) == alone
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda text: extractor.extract(text, form="incident"), texts)) == alone


def test_long_records_among_many_short_ones_keep_their_order_with_any_workers(extractor):
    texts = [f"{n}号，张伟报警。" * (4000 if n % 500 == 499 else 1) for n in range(1300)]
    results = list(extractor.extract_many(texts, form="incident"))
    assert [result.text for result in results] == texts
    assert list(zhailu.load(workers=1).extract_many(texts, form="incident")) == results


def test_extract_many_is_lazy_and_goes_on_after_a_failure(extractor):
    results = extractor.extract_many(itertools.chain(["无" * 500_001], itertools.repeat(INCIDENT)), form="incident")
    assert next(results).error.code == "record-too-long"
    assert values(next(results))["caller"] == ["黄丽娟"]


@pytest.mark.parametrize(("form", "code"), [(None, "form-needed"), ("invoice", "unknown-form")])
def test_the_form_is_never_guessed(extractor, form, code):
    with pytest.raises(ZhailuError) as raised:
        extractor.extract_many([], form=form)
    assert raised.value.code == code


def test_telemetry_is_off_before_the_runtime_loads_and_torch_never_does():
    program = (
        "import os, sys\n"
        "def hook(event, arguments):\n"
        "    if event == 'import' and arguments[0] in ('onnxruntime', 'torch'):\n"
        "        print(arguments[0], os.environ['ORT_DISABLE_TELEMETRY'])\n"
        "sys.addaudithook(hook)\n"
        "import zhailu\n"
        "zhailu.load().extract('abc', form='incident')"
    )
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).split() == [
        "onnxruntime",
        "1",
    ]


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_a_bundled_model_is_at_most_25_mb(name):
    assert 1e6 < sum(path.stat().st_size for path in (BUNDLED / name).rglob("*")) <= 25e6
