"""Invented names of places and organisations."""

import csv
import re
from functools import cache
from pathlib import Path
from random import Random

from recipes.markup import words
from recipes.names import RARE_CHARACTERS, surname
from zhailu.values.addresses import divisions

_AFTER_A_UNIT = re.compile(r"(?<=..[省市区县镇乡村屯路街道巷号社])(?![道区口边旁楼段东南西北内上])")


@cache
def _counties() -> list[tuple[str, ...]]:
    return [division for division in divisions() if len(division) == 3]


@cache
def townships(corpora: Path) -> list[str]:
    with (corpora / "divisions" / "streets.csv").open(encoding="utf-8") as file:
        return [row["name"] for row in csv.DictReader(file) if re.fullmatch(".{2,4}(镇|乡|街道)", row["name"])]


def _region(rng: Random) -> str:
    province, city, county = rng.choice(_counties())
    if rng.random() < 0.2:
        province, city = re.sub("(省|市|(壮族|回族|维吾尔)?自治区)$", "", province), city.removesuffix("市")
    shapes = ((province, city, county), (province, county), (city, county), (city, county), (county,), (county,))
    return "".join(dict.fromkeys(rng.choice(shapes)))


def _stem(rng: Random, towns: list[str]) -> str:
    stem = rng.choice(words("brands")) if rng.random() < 0.4 else re.sub("(镇|乡|街道)$", "", rng.choice(towns))
    return rng.choice(RARE_CHARACTERS) + stem[1:] if rng.random() < 0.02 else stem


def invent_place(rng: Random, towns: list[str], *, home: bool, abroad: bool) -> str:
    def maybe(chance: float, text: str) -> str:
        return text if rng.random() < chance else ""

    def stem() -> str:
        return _stem(rng, towns)

    def number(top: int, *units: str) -> str:
        return f"{rng.randint(1, top)}{rng.choice(units)}"

    if abroad:
        region = maybe(0.6, "越南") + rng.choice(words("foreign-places"))
        return region + maybe(0.9, stem() + rng.choice("社社乡坊镇")) + maybe(0.7, stem() + rng.choice("村村屯寨"))
    place = maybe(0.85 if home else 0.5, _region(rng))
    if rng.random() < 0.35:
        place += maybe(0.85, rng.choice(towns)) + stem() + "村" + maybe(0.3, stem() + rng.choice("屯组湾寨"))
        place += maybe(0.3, rng.choice("一二三四五六七八九") + rng.choice("组队社")) + maybe(0.4, number(200, "号"))
    else:
        road = stem() + rng.choice(("路", "路", "街", "大道", "巷", "东路", "北路", "大街"))
        place += maybe(0.15, rng.choice(towns)) + (street := maybe(0.7, road + maybe(0.55, number(400, "号"))))
        venue = rng.choice(words("brands")) + rng.choice(words("venues" if rng.random() < 0.6 else "trades"))
        place += maybe(0.55 if street else 1, venue)
        room = maybe(0.5, number(5, "单元")) + maybe(0.7, f"{rng.randint(1, 25)}0{rng.randint(1, 6)}{maybe(0.6, '室')}")
        place += maybe(0.4 if home else 0.2, number(30, "栋", "幢", "号楼") + room)
    return place + maybe(0.03 if home else 0.55, rng.choice(words("spots")))


def invent_short_place(rng: Random, towns: list[str], *, home: bool) -> str:
    """Without these, a model learns that a short place is never a form's value."""
    if (roll := rng.random()) < (0.6 if home else 0.15):
        return rng.choice((rng.choice(towns), _stem(rng, towns) + "村", _region(rng)))
    return _stem(rng, towns) + rng.choice(("路", "街", "小区") if home or roll < 0.4 else words("venues"))


def splice_places(head: str, tail: str, rng: Random) -> str:
    """One place's opening and another's end, each cut after a unit such as 区 or 路."""
    heads, tails = _AFTER_A_UNIT.split(head), list(filter(None, _AFTER_A_UNIT.split(tail)))
    return "".join(heads[: rng.randrange(len(heads))] + tails[rng.randrange(len(tails)) :])


def invent_organization(rng: Random, towns: list[str]) -> str:
    where = rng.choice(_counties())[rng.choice((1, 2))] if rng.random() < 0.25 else ""
    brand = surname(rng) + rng.choice("记氏家") if rng.random() < 0.06 else _stem(rng, towns)
    return (where[:-1] if rng.random() < 0.6 else where) + brand + rng.choice(words("trades"))
