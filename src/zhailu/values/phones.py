"""Phone numbers."""

import re

from zhailu.values.numerals import spoken_digits
from zhailu.values.reading import Reading, compact

_NUMBER = re.compile(r"(\+?\d{5,17})(?:(?:转|分机|EXT|#)(\d{1,6}))?")
_SEPARATORS = re.compile("[-‐–—().,、·…杠]")
# Chinese mobiles, a landline without its area code, and Vietnam's mobiles from before 2018.
_USUAL = re.compile(r"1[3-9]\d{9}|[2-9]\d{6,7}|(?:0|\+?84)1[2689]\d{8}")


def read_phone(text: str) -> Reading | None:
    if not (match := _NUMBER.fullmatch(_SEPARATORS.sub("", spoken_digits(compact(text))))):
        return None
    digits, extension = match.groups()
    warning = None if _is_usual(digits) else ("unusual-phone", "号码的位数或号段不像中国或越南的电话")
    return Reading(digits, {"extension": extension} if extension else {}, warning)


def _is_usual(digits: str) -> bool:
    return bool(_USUAL.fullmatch(digits)) or any(_is_valid(digits, region) for region in ("CN", "VN"))


def _is_valid(digits: str, region: str) -> bool:
    import phonenumbers  # Slow to import, and a Chinese mobile has no use for it.

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        return False
