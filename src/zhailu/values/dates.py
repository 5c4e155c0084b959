"""Dates of birth, as exact as stated."""

import re
from datetime import date

from zhailu.values.numerals import DIGIT, SMALL, small_number
from zhailu.values.reading import Reading, plain

_SEPARATOR = r"\s*[-./ ]\s*"
_YEAR_FIRST = re.compile(
    rf"(?P<year>{DIGIT}{{4}}|{DIGIT}{{2}}(?=\s*[年.])|(?<=民国){SMALL})(?:\s*年\s*|{_SEPARATOR}|$)"
    rf"(?:(?P<month>{SMALL})(?:\s*月份?\s*|{_SEPARATOR}|(?![\d十]))(?:初?(?P<day>{SMALL})(?![\d十]))?)?"
)
_DAY_FIRST = re.compile(rf"(?:(?P<day>\d\d?){_SEPARATOR})?(?P<month>\d\d?){_SEPARATOR}(?P<year>\d{{4}})")
_RUN_TOGETHER = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)?")
_MONTH_NAMES = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_NAMED_MONTH = re.compile(rf"(?:(\d\d?)[- /]?)?({'|'.join(_MONTH_NAMES)})[A-Z]*[-. /]*(?:(\d\d?),? )?(\d{{4}})")
_LUNAR = re.compile("农历|阴历|旧历|老历|[正冬腊]月|月初[一二三四五六七八九十]")
_OLD_MONTHS = {"正月": "1月", "元月": "1月", "冬月": "11月", "腊月": "12月"}


def read_date(text: str) -> Reading | None:
    text = plain(text).strip()
    lunar = bool(_LUNAR.search(text))
    warning = ("lunar-date", "原文是农历日期，未换算成公历") if lunar else None
    text = re.sub(
        "[正元冬腊]月", lambda match: _OLD_MONTHS[match[0]], re.sub("[农阴旧老公阳新]历|公元|西元|的", "", text)
    )
    if named := _NAMED_MONTH.fullmatch(text):
        numbers = [named[4], str(_MONTH_NAMES.index(named[2]) + 1), named[1] or named[3]]
    elif match := (
        _RUN_TOGETHER.fullmatch(text)
        or _DAY_FIRST.fullmatch(text)
        or _YEAR_FIRST.match(text, 2 * text.startswith("民国"))
    ):
        numbers = list(match.group("year", "month", "day"))
        if not match["day"] and re.match(DIGIT, text[match.end() :]):
            return None
        if match.re is _DAY_FIRST and match["day"]:
            if int(match["month"]) > 12:
                numbers = list(match.group("year", "day", "month"))
            elif 12 >= int(match["day"]) != int(match["month"]):
                warning = ("date-order", "日期按“日/月/年”的顺序读取，请核对")
    else:
        return None
    try:
        year, *rest = (small_number(number) for number in numbers if number)
        year = year + 1911 if text.startswith("民国") else _with_century(year)
        month, day = (*rest, 1, 1)[:2]
        date(year, 1 if lunar and 1 <= month <= 12 else month, day)  # Any lunar month may have 30 days.
    except ValueError:
        return None
    return Reading("-".join([str(year), *(f"{part:02}" for part in rest)]), warning=warning) if year >= 1900 else None


def _with_century(year: int) -> int:
    """A two-digit year of birth is the latest such year that has come."""
    now = date.today().year
    return year if year >= 100 else now - (now - year) % 100
