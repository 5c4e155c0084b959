"""Vehicle plates."""

import re

from zhailu.values.numerals import spoken_digits
from zhailu.values.reading import Reading, compact

PROVINCES = "京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼"

_MAINLAND = re.compile(rf"[{PROVINCES}][A-Z][A-Z\d]{{4,5}}[A-Z\d挂学警港澳领]")
_ANY_PLATE = re.compile(r"(?=.*\d)\w{4,12}")


def read_plate(text: str) -> Reading | None:
    plate = re.sub("[-·•・.,、]", "", spoken_digits(compact(text)))
    if not _ANY_PLATE.fullmatch(plate):
        return None
    return Reading(plate, warning=None if _MAINLAND.fullmatch(plate) else ("unusual-plate", "不是完整的内地车牌号"))
