"""What every kind of value shares."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from opencc import OpenCC

_to_simplified = OpenCC("t2s").convert
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Reading:
    """A value in normal form. `warning` is a note's code and message; it never changes the value."""

    value: str
    parts: dict[str, str] = field(default_factory=dict)
    warning: tuple[str, str] | None = None


def as_written(text: str) -> str:
    """Without invisible characters, with accents composed and each run of blanks as one space."""
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", text)).split())


@lru_cache(maxsize=64)  # A value is asked for several times in a row.
def plain(text: str) -> str:
    """Simplified, half-width and upper case, for matching."""
    text = unicodedata.normalize("NFKC", as_written(text).replace("_", " ")).upper()
    return text if text.isascii() else _to_simplified(text)


def compact(text: str) -> str:
    return plain(text).replace(" ", "")


def read_text(text: str) -> Reading | None:
    return Reading(value) if (value := as_written(text)) else None
