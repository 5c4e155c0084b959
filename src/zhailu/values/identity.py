"""Numbers of identity cards, passports and border passes."""

import re
from dataclasses import dataclass

from zhailu.values.numerals import spoken_digits
from zhailu.values.reading import Reading, compact

_TYPES = {
    "chinese-id": re.compile(r"\d{17}[\dX]|\d{15}"),
    "vietnamese-id": re.compile(r"\d{9}|0\d{11}"),
    "passport-or-pass": re.compile(r"[A-Z]{1,3}\d{6,10}"),
}
_ANY_DOCUMENT = re.compile(r"(?=(?:.*\d){4})[A-Z\d][-A-Z\d/()]{5,24}")


@dataclass(frozen=True, slots=True)
class Holder:
    """What a number encodes. It is only compared with what the record states, and never fills a field."""

    birth: str
    gender: str


def read_id_number(text: str) -> Reading | None:
    number = re.sub("[,、]", "", spoken_digits(compact(text))).replace("叉", "X").replace("×", "X")
    if _TYPES["chinese-id"].fullmatch(joined := number.replace("-", "")):
        number = joined
    if not _ANY_DOCUMENT.fullmatch(number):
        return None
    kind = next((kind for kind, pattern in _TYPES.items() if pattern.fullmatch(number)), None)
    return Reading(number, {"type": kind} if kind else {}, _warning(number, kind))


def check_digit(first_seventeen: str) -> str:
    """GB 11643. The area code is not checked: a county may be younger than the card's holder."""
    return "10X98765432"[sum(int(digit) << (17 - place) for place, digit in enumerate(first_seventeen)) % 11]


def encoded_holder(number: str) -> Holder | None:
    if _TYPES["chinese-id"].fullmatch(number):
        born, serial = (number[6:14], number[16]) if len(number) == 18 else ("19" + number[6:12], number[14])
        return Holder(f"{born[:4]}-{born[4:6]}-{born[6:]}", "女男"[int(serial) % 2])
    if re.fullmatch(r"0\d\d[0-3]\d{8}", number):
        century, female = divmod(int(number[3]), 2)
        return Holder(f"{19 + century}{number[4:6]}", "男女"[female])
    return None


def _warning(number: str, kind: str | None) -> tuple[str, str] | None:
    if kind == "chinese-id" and len(number) == 18:
        if number.endswith("000"):  # One such number in eleven passes the check digit by chance.
            return "id-maybe-damaged", "身份证号以 000 结尾，可能已被 Excel 当作数字改写"
        if number[17] != check_digit(number[:17]):
            return "id-check-digit", "身份证号的校验位不对"
    elif re.fullmatch(r"\d{15,18}[\dX]", number):
        return "id-length", "身份证号既不是 18 位也不是 15 位"
    return None
