from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhailu.values import KINDS, read_value
from zhailu.values.shapes import find_shapes
from zhailu.values.times import read_moment

VALUES = {
    "money": {
        "两万八": "28000", "一万五": "15000", "1.25万元": "12500", "860元5角": "860.5",
        "两块五": "2.5",
        "五毛": "0.5",
        "壹万贰仟元整": "12000", "12,500.00元": "12500", "３０００余元": "3000",
        "一点五万": "15000",
        "1.5w": "15000",
        "3万5": "35000", "两千零五": "2005", "貳萬元": "20000", "5.000.000盾": "5000000", "一百块零五毛": "100.5",
        "十二块五毛六": "12.56", "500": "500", "七八百": None, "几十块": None, "3000-5000元": None, "元": None,
    },
    "date": {
        "1995年3月7日": "1995-03-07", "一九九五年三月十七日": "1995-03-17", "二〇〇一年十二月": "2001-12",
        "1995": "1995",
        "19950307": "1995-03-07", "1995.3": "1995-03", "17/02/1998": "1998-02-17", "九五年": "1995",
        "03年5月": "2003-05",
        "1995 年 3 月 7 号": "1995-03-07", "民國84年3月7日": "1995-03-07", "07 MAR 1995": "1995-03-07",
        "1984年农历腊月初八": "1984-12-08", "1995__年__3__月": "1995-03", "02/17/1998": "1998-02-17",
        "1995-03-07 00:00:00": "1995-03-07", "1995.3.7生": "1995-03-07", "1995年0307": None,
        "1995年2月30日": None, "3月7日": None, "28岁": None,
    },
    "phone": {
        "138 0013 8000": "13800138000", "幺三八零零幺三八零零零": "13800138000", "+84 912-345-678": "+84912345678",
        "（0771）５５５０１００": "07715550100", "0771-5550100转12": "07715550100", "138****8000": None,
    },
    "id_number": {
        "451481 19010307 1237": "451481190103071237", "45213219010307104x": "45213219010307104X",
        "c 0000001": "C0000001",
        "452132010307104": "452132010307104", "零八二三幺六七四九": "082316749", "4.52132E+17": None, "无": None,
    },
    "plate": {"桂a·12345": "桂A12345", "粵B D12345": "粤BD12345", "桂Ｆ幺二三四五": "桂F12345", "无牌": None},
    "gender": {"男性": "男", "Nữ": "女", "不详": None},
    "education": {
        "没上过学": "文盲", "不識字": "文盲", "五年级": "小学", "九年级": "初中", "lớp 10": "高中",
        "初中二年级": "初中",
        "小学六年级": "小学", "大学专科": "大专", "大学": "本科", "职高": "高中", "博士研究生": "博士",
        "初中没读完": "初中", "没上过高中": None,
        "读到小学三年级就没读了": "小学", "小学都没上过": "文盲", "中学二年级": "初中",
    },
    "country": {
        "越南社会主义共和国": "越南", "中华人民共和国": "中国", "緬甸": "缅甸", "Việt Nam": "越南", "蒙古国": "蒙古",
        "越南籍": "越南", "VIETNAMESE": "越南", "美国": "美国", "不详": None,
    },
    "ethnicity": {"京": "京族", "壯族": "壮族", "Kinh": "京族", "不详": None, "未知": None, "其他": None},
    "text": {"韦\u200b兰": "韦兰", "NGUYE\u0302\u0303N  AN": "NGUYỄN AN", "陳大文": "陳大文"},
}  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "text", "value"), [(k, *pair) for k, cases in VALUES.items() for pair in cases.items()]
)
def test_normal_form(kind, text, value):
    reading = read_value(kind, text)
    assert (reading and reading.value) == value


@pytest.mark.parametrize(
    ("kind", "text", "code"),
    [
        ("id_number", "451481190103071237", None),
        ("id_number", "451481190103071238", "id-check-digit"),
        ("id_number", "452132190103076000", "id-maybe-damaged"),
        ("id_number", "45148119010307123", "id-length"),
        ("phone", "01681234567", None),
        ("phone", "0912345678", None),
        ("phone", "1380013800", "unusual-phone"),
        ("money", "500万越南盾", "foreign-currency"),
        ("date", "08/03/1983", "date-order"),
        ("date", "1984年腊月", "lunar-date"),
        ("time", "2月30日9时", "impossible-time"),
    ],
)
def test_warnings(kind, text, code):
    warning = read_value(kind, text).warning
    assert (warning and warning[0]) == code


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("2024年3月5日下午2点半到4点", ["2024-03-05T14:30", "2024-03-05T16:00"]),
        ("二〇二四年七月七日十时许", ["2024-07-07T10:00"]),
        ("2024-03-05 08:05:30", ["2024-03-05T08:05:30"]),
        ("3月5日晚上十点多", ["--03-05T22:00"]),
        ("3月5日22时至次日6时", ["--03-05T22:00", "--03-06T06:00"]),
        ("2024年2月29日23:00-01:00", ["2024-02-29T23:00", "2024-03-01T01:00"]),
        ("2月28日22时至次日6时", ["--02-28T22:00", "T06:00"]),
        ("2023年12月30日至1月2日", ["2023-12-30", "2024-01-02"]),
        ("3月5日上午十点到两点", ["--03-05T10:00", "--03-05T14:00"]),
        ("3月5日晚上11点到2点", ["--03-05T23:00", "--03-06T02:00"]),
        ("3月5日凌晨12时29分", ["--03-05T00:29"]),
        ("2024年3月5日夜间2时许", ["T02:00"]),
        ("3月5日上午11点至1时", ["--03-05T11:00", "--03-05T13:00"]),
        ("3月5日晚上至凌晨2点", ["--03-05", "--03-06T02:00"]),
        ("3月5日六点", ["--03-05"]),
        ("4月20日-22日", ["--04-20", "--04-22"]),
        ("昨晚22时", ["T22:00"]),
        ("三天前", []),
        ("刚才", []),
    ],
)
def test_time_parts_invent_nothing(text, parts):
    reading = read_value("time", text)
    assert (reading.value, list(reading.parts.values())) == (text, parts)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("昨晚十点", ["2023-12-31T22:00"]),
        ("昨晚10点到今早7点", ["2023-12-31T22:00", "2024-01-01T07:00"]),
        ("昨天夜里两点", ["2024-01-01T02:00"]),
        ("今天夜里2点", ["T02:00"]),
        ("去年7月", ["2023-07"]),
        ("今晚十一点", ["T23:00"]),
        ("12月30日", ["--12-30"]),
    ],
)
def test_relative_times_follow_the_report_time(text, parts):
    assert list(read_value("time", text, datetime(2024, 1, 1, 8, 30)).parts.values()) == parts


@pytest.mark.parametrize(
    "text",
    ["2024-01-01 08:30:00", "2024/1/1 8:30", "2024年1月1日8时30分", "202401010830", "2024-01-01T08:30:00.0+08:00"],
)
def test_report_times(text):
    assert read_moment(text) == datetime(2024, 1, 1, 8, 30)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("南宁市西乡塘区云南路6号", {"province": "广西壮族自治区", "city": "南宁市", "county": "西乡塘区"}),
        ("广西凭祥市友谊镇", {"province": "广西壮族自治区", "city": "崇左市", "county": "凭祥市"}),
        ("北京朝阳区", {"province": "北京市", "city": "北京市", "county": "朝阳区"}),
        ("雲南省河口縣", {"province": "云南省", "city": "红河哈尼族彝族自治州", "county": "河口瑶族自治县"}),
        ("湖北省仙桃市", {"province": "湖北省", "county": "仙桃市"}),
        ("朝阳区", {"county": "朝阳区"}),
        ("云南路6号", {}),
        ("北京大学东门", {}),
        ("东区3栋", {}),
        ("中山市场门口", {}),
        ("越南河内市", {}),
    ],
)
def test_address_parts_are_empty_when_ambiguous(text, parts):
    assert read_value("place", text).parts == parts


def test_shapes_need_no_word_boundary():
    found = find_shapes("牌桂F0A001TEL13800138000证45213219010307104X单号2013800138000123京东App")
    assert [(e.label, e.text) for e in found] == [
        ("plate", "桂F0A001"),
        ("phone", "13800138000"),
        ("id_number", "45213219010307104X"),
    ]


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0139十两零廿万点元角年月日时半至次昨晚个-./: ٣²\ud800", "2024", "0000", "9999", "年级"]),
        max_size=10,
    )
)
def test_no_words_make_a_normaliser_fail(pieces):
    for kind in KINDS:
        reading = read_value(kind, "".join(pieces), datetime(2024, 3, 1))
        assert reading is None or reading.value
