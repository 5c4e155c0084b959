"""A span's words to a value in normal form: one module a kind, and pure functions throughout."""

from collections.abc import Callable
from datetime import datetime

from zhailu.values.addresses import read_place
from zhailu.values.countries import read_country
from zhailu.values.dates import read_date
from zhailu.values.education import read_education
from zhailu.values.ethnicity import read_ethnicity
from zhailu.values.gender import read_gender
from zhailu.values.identity import read_id_number
from zhailu.values.money import read_money
from zhailu.values.phones import read_phone
from zhailu.values.plates import read_plate
from zhailu.values.reading import Reading, read_text
from zhailu.values.times import read_time

KINDS: dict[str, Callable[[str], Reading | None]] = {
    "text": read_text,
    "place": read_place,
    "time": read_time,
    "date": read_date,
    "money": read_money,
    "phone": read_phone,
    "id_number": read_id_number,
    "plate": read_plate,
    "gender": read_gender,
    "education": read_education,
    "country": read_country,
    "ethnicity": read_ethnicity,
}
_LONGEST = 200
"""No value is this long, and the patterns need not be quick on more."""


def preload() -> None:
    """Loads now what some kinds would load on first use, so that a server's callers need not wait."""
    for kind, words in {"phone": "0912345678", "money": "两万八", "place": "南宁市", "country": "越南"}.items():
        read_value(kind, words)


def read_value(kind: str, text: str, reported_at: datetime | None = None, vietnamese: bool = False) -> Reading | None:
    """None when the words are not a value of that kind. `vietnamese` says how school grades are counted."""
    if len(text) > _LONGEST:
        return read_text(text) if kind in ("text", "place", "time") else None
    if kind == "time":
        return read_time(text, reported_at)
    return read_education(text, vietnamese) if kind == "education" else KINDS[kind](text)
