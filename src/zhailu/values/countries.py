"""Stated country, by its short Chinese name."""

import re
import unicodedata
from functools import cache

from zhailu.values.reading import Reading, compact

_OTHER_NAMES = {
    "CN": "中华人民共和国 中国大陆 中 CHINESE CHN",
    "VN": "越 VIETNAMESE VNM",
    "MM": "缅 MYANMAR BURMA BURMESE MMR",
    "LA": "寮国 LAO",
    "KH": "CAMBODIAN",
    "TH": "THAI",
    "ID": "印尼",
    "KR": "南韩 大韩民国",
    "KP": "北韩",
    "US": "美利坚合众国 USA",
    "GB": "UK",
    "AU": "澳洲",
    "BD": "孟加拉",
}
_FORM_OF_STATE = re.compile("(社会主义|人民|民主|主义|联邦|伊斯兰|共和国|王国)+$|[国人籍]+$")


def read_country(text: str) -> Reading | None:
    names, text = _names(), _key(text)
    name = names.get(text) or names.get(re.sub("国?籍$|人$", "", text)) or names.get(_FORM_OF_STATE.sub("", text))
    return Reading(name) if name else None


def _key(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", compact(name)) if c.isalpha())


@cache
def _names() -> dict[str, str]:
    from babel import Locale  # An incident has no use for it.

    chinese = Locale("zh").territories
    names = {
        _key(name): chinese[code]
        for language in ("vi", "en", "zh_Hant", "zh")
        for code, name in Locale.parse(language).territories.items()
        if code.isalpha() and code in chinese
    }
    return names | {name: chinese[code] for code, others in _OTHER_NAMES.items() for name in others.split()}
