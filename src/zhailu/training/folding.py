"""Building a vocabulary: which characters share a row."""

import unicodedata
from collections.abc import Container

from opencc import OpenCC

from zhailu.tagging.vocabulary import NEWLINE, RARE_HAN, SPACE, SPECIAL_ROWS, TAB, UNDERLINE, Vocabulary

_BLANK_ROWS = {" ": SPACE, "\t": TAB, "\n": NEWLINE, "_": UNDERLINE}
_ALIKE = {
    "\n": "\r\v\f\x85\u2028\u2029",
    '"': "“”„「」『』",
    "'": "‘’",
    "-": "‐‑‒–—―−─",
    "·": "•・･‧∙",
    "√": "✓✔☑☒✅",
    "□": "☐",
    "d": "đð",
    "〇": "○",
    # Chinese BERTs saw these mostly in full width.
    **dict(zip("，：；？！（）", ",:;?!()", strict=True)),
}
_STANDS_FOR = {variant: usual for usual, variants in _ALIKE.items() for variant in variants}
_INVISIBLE = {"Mn", "Cf", "Cc"}
_PLANES_IN_USE = (*range(0x33480), *range(0xE0000, 0xE01F0))


def build_vocabulary(known: Container[str]) -> Vocabulary:
    """Folds width, case, accents and traditional forms onto the characters that an encoder knows.

    Each row starts with the known character that stands for it.
    """
    to_simplified = OpenCC("t2s").convert
    special = [""] * SPECIAL_ROWS
    rows: dict[str, str] = {}
    ignored = ""
    for character in map(chr, _PLANES_IN_USE):
        category = unicodedata.category(character)
        if category in ("Cn", "Cs"):
            continue
        folded = fold(character)
        if folded in _BLANK_ROWS:
            special[_BLANK_ROWS[folded]] += character
        elif category in _INVISIBLE:
            ignored += character
        elif category == "Co":  # Registry systems keep the rare characters of names in the private use area.
            special[RARE_HAN] += character
        elif head := next((c for c in (to_simplified(folded), folded) if len(c) == 1 and c in known), None):
            rows[head] = rows.get(head, head) + (character if character != head else "")
    # A head that itself folds elsewhere belongs to that other row.
    folded_away = {character for row in rows.values() for character in row[1:]}
    for head in folded_away & rows.keys():
        owner = next(other for other, row in rows.items() if head in row[1:])
        rows[owner] += rows.pop(head)[1:]
    return Vocabulary([*special, *rows.values()], ignored)


def fold(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character).lower()
    base = unicodedata.normalize("NFD", plain)[0]
    if base.isascii() and base.isalpha():
        plain = base
    return _STANDS_FOR.get(plain, plain if len(plain) == 1 else character)
