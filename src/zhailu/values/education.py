"""The highest level of schooling attended."""

import re

from zhailu.values.numerals import SMALL, small_number
from zhailu.values.reading import Reading, compact

# The first match wins, so 大学专科 is not 本科, and 高中没读过 is nothing.
_LEVELS = {
    "博士": "博士|PHD|DOCTOR",
    "硕士": "硕士|研究生|研[一二三]|MASTER|MBA",
    "中专": "中专|中技|技校|技工学校|中职|职中|职专|中师|卫校|中等专|中等职",
    "大专": "大专|专科|高职|高专|COLLEGE",
    "本科": "本科|大学|学士|大[一二三四本]|专升本|BACHELOR|UNIVERSITY|ĐẠIHỌC",
    "初中": "初中|初[一二三123]|初级中学|中学[一二三]年级|国中|JUNIOR|MIDDLESCHOOL|THCS",
    "高中": "高中|高[一二三123]|职高|高级中学|HIGHSCHOOL|THPT",
    "小学": "小学|[高初完国]小|PRIMARY|TIỂUHỌC",
}
_LEFT_EARLY = re.compile("[没未]有?[读念上]?(完|满|毕业|几|多久).*|[就便后][没不]有?再?[读上念去].*")
_NEVER = re.compile("没|未|不|无")
_UNSCHOOLED = re.compile("文盲|ILLITERATE|不[识认]得?字|[没未无不].{0,4}([上读念进入].{0,2}(学|书|过$)|文化|教育)")
_GRADE = re.compile(rf"({SMALL})年级|(?:LỚP|LOP|GRADE)(\d+)|^(\d+)/12")


def read_education(text: str, vietnamese: bool = False) -> Reading | None:
    """Grade six is primary school in China and lower secondary in Vietnam."""
    text = _LEFT_EARLY.sub("", compact(text))
    level = next((level for level, words in _LEVELS.items() if re.search(words, text)), None)
    if level:
        if _NEVER.search(text):
            return Reading("文盲") if level == "小学" else None
        return Reading(level)
    if grade := _GRADE.search(text):
        return _level_of_grade(grade[grade.lastindex or 0], vietnamese or not grade[1])
    return Reading("文盲") if _UNSCHOOLED.search(text) else None


def _level_of_grade(grade: str, vietnamese: bool) -> Reading | None:
    try:
        year = small_number(grade)
    except ValueError:
        return None
    if not 1 <= year <= 12:
        return None
    return Reading("小学" if year <= (5 if vietnamese else 6) else "初中" if year <= 9 else "高中")
