"""Invented numbers and dates, typed the ways people type them."""

import re
from itertools import pairwise
from random import Random

from zhailu.values.identity import check_digit
from zhailu.values.plates import PROVINCES

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"


def _digits(rng: Random, count: int) -> str:
    return "".join(rng.choices("0123456789", k=count))


def other_digits(text: str, rng: Random) -> str:
    """Each number becomes another of about its size, so that dates and times stay plausible."""

    def other(match: re.Match[str]) -> str:
        digits, value = match[0], int(match[0])
        if len(digits) == 4 and 1930 <= value <= 2035:
            return str(value + rng.randint(-6, 6))
        if len(digits) > 2:
            return digits[:2] + _digits(rng, len(digits) - 2) if len(digits) > 6 else digits
        low, high = next(span for span in ((0, 0), (1, 12), (13, 23), (24, 31), (32, 59), (60, 99)) if value <= span[1])
        return str(rng.randint(low, high)).zfill(len(digits) if digits[0] == "0" else 1)

    return re.sub(r"\d+", other, text)


def _typed(number: str, groups: tuple[int, ...], rng: Random) -> str:
    roll = rng.random()
    if roll < 0.05:
        return number.translate(
            str.maketrans("0123456789", rng.choice(("零幺二三四五六七八九", "零一二三四五六七八九")))
        )
    if roll < 0.2:
        cuts = (0, *groups, len(number))
        return rng.choice("  -").join(number[a:b] for a, b in pairwise(cuts))
    return number


def invent_phone(rng: Random, *, foreign: float) -> str:
    if rng.random() < foreign:
        return _typed(
            rng.choice(("0", "0", "0", "+84", "84", "01")) + rng.choice("35789") + _digits(rng, 8), (4, 7), rng
        )
    roll = rng.random()
    if roll < 0.12:
        area = rng.choice((f"0{rng.randint(310, 999)}-", f"0{rng.randint(20, 29)}-", f"0{rng.randint(310, 999)}", ""))
        return area + rng.choice("235678") + _digits(rng, rng.choice((6, 7)))
    return ("+86" if roll > 0.97 else "") + _typed("1" + rng.choice("33556788949") + _digits(rng, 9), (3, 7), rng)


def invent_id(like: str, rng: Random) -> str:
    """Of the same sort, since the words before it name the document."""
    if len(re.sub(r"\D", "", like)) < 17:
        head, tail = like[:1], like[1:]
        return (rng.choice(_LETTERS) if head in _LETTERS else head) + re.sub(r"\d", lambda _: _digits(rng, 1), tail)
    born = f"{rng.randint(1940, 2012)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    body = f"{rng.randint(11, 65)}{rng.randint(1, 28):02}{rng.randint(1, 30):02}{born}{_digits(rng, 3)}"
    return body[:6] + body[8:] if rng.random() < 0.05 else _typed(body + check_digit(body), (6, 14), rng)


def invent_plate(rng: Random) -> str:
    serial = "".join(rng.choice(_LETTERS) if rng.random() < 0.25 else _digits(rng, 1) for _ in range(5))
    serial = rng.choice("DF") + _digits(rng, 5) if rng.random() < 0.12 else serial
    return rng.choice(PROVINCES) + rng.choice(_LETTERS) + rng.choice(("", "", "", "·", " ", "-")) + serial
