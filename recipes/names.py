"""Invented names of people."""

import re
import unicodedata
from random import Random

from recipes.markup import words

RARE_CHARACTERS = "𬀩㟖䶮𠮷翀岜𪚥㑇\ue863\ue050"
_TITLE = "先生|女士|小姐|师傅|老师|老板|经理|阿姨|大爷|大妈|大姐|大哥|奶奶|医生|主任|警官|同学|总|姐|哥|叔|婶"
_PART_OF_A_NAME = re.compile(rf"([老小阿]?)(.)((?:某.?|[*×xX]+.?|{_TITLE})?)")


def surname(rng: Random) -> str:
    surnames = words("surnames")
    return surnames[int(len(surnames) * rng.random() ** 2)]


def _given(rng: Random, length: int) -> str:
    pool = words("given-characters")
    rarity = 0.7 if rng.random() < 0.04 else 0.01
    return "".join(rng.choice(RARE_CHARACTERS if rng.random() < rarity else pool) for _ in range(length))


def _vietnamese(rng: Random, spelling: int) -> list[str]:
    parts = ["surnames", *["middle"] * (rng.random() < 0.9), *["given"] * rng.choice((1, 1, 1, 2))]
    choices = (words(f"vietnamese-{part}") for part in parts)
    return [pool[int(len(pool) * rng.random() ** 2)].split("=")[spelling] for pool in choices]


def _latin(rng: Random) -> str:
    name = " ".join(_vietnamese(rng, 1)) if rng.random() < 0.7 else rng.choice(words("latin-names")).replace("_", " ")
    return unicodedata.normalize("NFC", name)


def other_name(name: str, surnames: dict[str, str], rng: Random, *, foreign: float) -> str:
    """A name of the same sort. `surnames` keeps a record's relatives and short forms in step."""
    if re.match("[A-Za-zĐ]", name):
        return _latin(rng)
    part = _PART_OF_A_NAME.fullmatch(name)
    if part and (part[1] or part[3] or len(name) == 1):
        return part[1] + surnames.setdefault(part[2], surname(rng)) + part[3]
    if rng.random() < foreign:
        sort = rng.choice(("vietnamese", "vietnamese", "minority-names", "foreign-names"))
        return "".join(_vietnamese(rng, 0)) if sort == "vietnamese" else rng.choice(words(sort))
    family = surnames.setdefault(name[0], surname(rng))
    if rng.random() < 0.06:
        return family + rng.choice(("某", "某某", "某" + _given(rng, 1), "*" + _given(rng, 1)))
    return family + _given(rng, rng.choice((1, 2, 2)))
