"""Numbers in digits, in Chinese numerals and as spoken."""

import re
from decimal import Decimal

DIGIT = "[0-9〇○零一二两三四五六七八九]"
SMALL = "[0-9〇○零一二两三四五六七八九十廿卅]{1,3}"
"""A month, day, hour or minute."""

_DIGITS = str.maketrans("〇○零洞幺一壹二两贰三叁四肆五伍六陆七柒拐八捌九玖勾", "00001112223344556677788999")
_REPEATED = re.compile(r"([2-9])个(\d)")
_DECIMAL = re.compile(r"(\d+(?:\.\d+)?)([百千万亿]*)")
_POWERS = {"百": 2, "千": 3, "万": 4, "亿": 8}


def spoken_digits(text: str) -> str:
    """幺三八 is 138, and 三个八 is 888. Other characters stay."""
    return _REPEATED.sub(lambda match: match[2] * int(match[1]), text.translate(_DIGITS))


def small_number(text: str) -> int:
    """Of a match for SMALL or a run of DIGIT."""
    if (digits := text.translate(_DIGITS)).isdecimal():
        return int(digits)
    if (value := number(text.replace("卅", "三十"))) is None:
        raise ValueError("not a number")
    return int(value)


def number(text: str) -> Decimal | None:
    """两万八 is 28000. A vague number (七八百) is None."""
    if match := _DECIMAL.fullmatch(text.translate(_DIGITS).replace("点", ".") if "点" in text else text):
        return Decimal(match[1]).scaleb(sum(_POWERS[unit] for unit in match[2]))
    if re.search("[一二两三四五六七八九]{2}", text):
        return None
    import cn2an  # Slow to import, and most records have no use for it.

    digits, scale = (text[:-1], _POWERS[text[-1]]) if re.search("点.+[万亿]$", text) else (text, 0)
    try:
        return Decimal(str(cn2an.cn2an(digits, "smart"))).scaleb(scale)
    except ValueError, KeyError, IndexError:
        return None
