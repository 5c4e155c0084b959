"""Times and ranges. The value stays as written; `parts` has the ISO 8601 start and end where they are certain.

What the text leaves out stays out: `--03-05T14:30` has no year, `---05` only a day and `T14:30` no date.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from zhailu.values.numerals import DIGIT, SMALL, small_number
from zhailu.values.reading import Reading, as_written, plain

_DAYS_AGO = {"大前": 3, "前": 2, "昨": 1, "今": 0}
_YEARS_AGO = {"前": 2, "去": 1, "今": 0, "本": 0}
_MOMENT = re.compile(
    rf"""
    (?: (?P<year>{DIGIT}{{4}}) \s* (?:年|[-./](?=\d)) | (?P<years_ago>[前去今本])年 )? \s*
    (?: (?P<month>{SMALL}) \s* (?:月份? | [-./](?=\d\d?(?![\d:时点月])) | (?(year)$|(?!)) )
      | (?P<this_month>本月) )? \s*
    (?: (?P<day>{SMALL}) (?:\s*[日号] | (?(month)(?![\d:时点])|(?!)) )
      | (?P<days_ago>大前|前(?=[天日晚夜])|昨|今) [天日]?
      | (?P<next_day>[次翌]日?|第二天)
      | [当同][天日]? )? \s*
    (?: \(?(?:星期|周)[一二三四五六日天]\)? )? [\sT]*
    (?P<period>凌晨|清晨|早晨|早上|上午|中午|下午|午后|傍晚|晚上|晚间|夜里|夜间|深夜|半夜|午夜|[早晨晚夜])? \s* 约?
    (?: (?P<hour>{SMALL}) \s* (?P<clock>[时点:]) 钟? \s*
        (?: (?P<fraction>半|一刻|三刻) | (?P<minute>{SMALL}) 多? 分? (?: :? (?P<second>\d\d) 秒? )? )? )?
    (?: 许|左右|前后|多钟?|整|起|[上中下]旬|[初底] )* \s*
    """,
    re.VERBOSE,
)
_UNTIL = re.compile(r"(?:至|到|[-~—–]+)\s*")
_FRACTIONS = {"半": 30, "一刻": 15, "三刻": 45}


@dataclass(frozen=True, slots=True)
class _Moment:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    clock: tuple[int, ...] = ()
    period: str | None = None

    def later(self, days: int) -> _Moment:
        if not days or not self.day:
            return self
        # Where the month's length is unknown, both guesses must agree.
        moved = {
            (day.month if self.month else None, day.day)
            for year, month in ((2023, 2), (2024, 1))
            for day in [date(self.year or year, self.month or month, 1) + timedelta(self.day - 1 + days)]
        }
        if len(moved) > 1:
            return replace(self, month=None, day=None)
        month, day = moved.pop()
        year = self.year and (date(self.year, self.month or 1, self.day) + timedelta(days)).year
        return replace(self, year=year, month=month, day=day)

    def iso(self) -> str:
        """Raises ValueError for a date or time that does not exist."""
        hour, minute, second = (*self.clock, 0, 0, 0)[:3]
        month, day = (1 if part is None else part for part in (self.month, self.day))
        datetime(self.year or 2024, month, day, hour, minute, second)
        text = f"{self.year or '-'}" + (f"-{month:02}" if self.month else "-") + (f"-{day:02}" if self.day else "")
        text = text.rstrip("-")
        clock = "T" + ":".join(f"{part:02}" for part in self.clock) if self.clock else ""
        return (text if self.day or not clock else "") + clock


def read_time(text: str, reported_at: datetime | None = None) -> Reading | None:
    """`reported_at` gives words like 昨晚 their date."""
    if not (value := as_written(text)):
        return None
    try:
        return Reading(value, _parts(plain(text), reported_at))
    except ValueError:
        return Reading(value, warning=("impossible-time", "这个日期或时刻不存在"))


def read_moment(text: str) -> datetime | None:
    """A full date, with its time of day if it has one and otherwise the day's last minute."""
    # Databases export 20240305143000, fractions of a second and time zones.
    text = re.sub(r"(?<=:\d\d)(\.\d+)?(Z|[-+]\d\d:?\d\d)?$", "", plain(text))
    packed = re.fullmatch(r"(\d{8})[ T]?(\d{4}|\d{6})?", text)
    try:
        start = "T".join(filter(None, packed.groups())) if packed else _parts(text, None).get("start", "")
        return datetime.fromisoformat(start if "T" in start else f"{start}T23:59")
    except ValueError:
        return None


def _parts(text: str, reported_at: datetime | None) -> dict[str, str]:
    text = re.sub("之?间$|期间$|以来$", "", text) if _UNTIL.search(text) else text
    first = _MOMENT.match(text)
    assert first  # Every piece of the pattern is optional.
    moments = {"start": _moment(first, _Moment(), reported_at)}
    if first.end() < len(text):
        until = _UNTIL.match(text, first.end())
        if not until or not (last := _MOMENT.fullmatch(text, until.end())) or not last[0]:
            return {}
        moments["end"] = _moment(last, moments["start"], reported_at)
    return {name: iso for name, moment in moments.items() if (iso := moment.iso())}


def _moment(match: re.Match[str], start: _Moment, reported_at: datetime | None) -> _Moment:
    """A range's end takes what it leaves unsaid from `start`."""
    year, month, day = (small_number(match[name]) if match[name] else None for name in ("year", "month", "day"))
    same_day = not (year or month or day or match["days_ago"] or match["next_day"])
    period = match["period"] or (start.period if same_day else None)
    clock, past_midnight = _clock(match, period)

    if match["days_ago"]:
        today = _Moment(reported_at.year, reported_at.month, reported_at.day) if reported_at else _Moment()
        found = today.later(-_DAYS_AGO[match["days_ago"]])
        if match["days_ago"] == "昨" and past_midnight is None:
            past_midnight = True
        still_to_come = reported_at and (past_midnight or clock[:2] > (reported_at.hour, reported_at.minute))
        if found == today and still_to_come:
            found = _Moment()  # 今晚十一点, said after midnight, is not today's.
    elif match["next_day"]:
        found, past_midnight = start.later(1), False
    elif same_day:
        found = start
        if clock and start.clock and clock < start.clock:
            is_spoken = not match["period"] and (match["clock"] == "点" or period)
            if is_spoken and start.clock < (clock[0] + 12, *clock[1:]) < (24,):
                clock = (clock[0] + 12, *clock[1:])  # 上午十点到两点
            else:
                past_midnight = True
        elif start.clock:
            past_midnight = False
        elif _is_night(start.period) and clock and clock[0] < 12:
            past_midnight = True
    else:
        if reported_at and match["years_ago"]:
            year = reported_at.year - _YEARS_AGO[match["years_ago"]]
        elif reported_at and match["this_month"]:
            year, month = reported_at.year, reported_at.month
        elif not year and not match["years_ago"]:
            wraps = (month, day or 0) < (start.month, start.day or 0) if month and start.month else False
            year = start.year and start.year + wraps
            if not month and day and start.day:
                year, month = (year, start.month) if day >= start.day else (None, None)
        found = _Moment(year, month, day)
    found = replace(found, clock=clock, period=period)
    found.iso()
    return _Moment(clock=clock) if past_midnight is None else found.later(past_midnight)


def _is_night(period: str | None) -> bool:
    return period is not None and period != "傍晚" and ("晚" in period or "夜" in period)


def _clock(match: re.Match[str], period: str | None) -> tuple[tuple[int, ...], bool | None]:
    """The 24-hour time, and whether it falls on the day after the one named (None if unclear). 六点 alone has none."""
    if not match["hour"]:
        return (), False
    hour = small_number(match["hour"])
    minute = _FRACTIONS[match["fraction"]] if match["fraction"] else small_number(match["minute"] or "0")
    rest = (minute, int(match["second"])) if match["second"] else (minute,)
    at_night = _is_night(period)
    if hour == 24 or (at_night and (hour == 12 or hour < 5)):
        # 晚上两点 is the next day's; 夜里两点 is said of either.
        return (hour % 12, *rest), True if hour in (12, 24) or "晚" in str(period) else None
    if period is None and match["clock"] == "点" and 0 < hour <= 12 and not match["hour"].startswith("0"):
        return (), False
    if period == "凌晨" and hour == 12:
        hour = 0
    elif hour < 12 and (at_night or period in ("下午", "午后", "傍晚") or (period == "中午" and hour < 4)):
        hour += 12
    return (hour, *rest), False
