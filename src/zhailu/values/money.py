"""Sums of money."""

import re
from decimal import Decimal

from zhailu.values.numerals import number
from zhailu.values.reading import Reading, compact

_CURRENCIES = {
    "VND": "越南盾|越盾|盾|VND",
    "USD": r"美元|美金|USD|\$|刀",
    "HKD": r"港币|港元|港纸|HKD|HK\$",
    "TWD": r"新台币|台币|NT\$",
    "MOP": "澳门元|澳门币|葡币",
    "EUR": "欧元|EUR|€",
    "GBP": "英镑|GBP|£",
    "JPY": "日元|日币|JPY",
    "KRW": "韩元|韩币",
    "THB": "泰铢",
    "MMK": "缅币|缅元",
    "LAK": "基普",
    "RUB": "卢布",
    "AUD": "澳元",
    "CAD": "加元",
    "SGD": "新加坡元|新币",
}
_CURRENCY = re.compile("|".join(f"(?P<{code}>{names})" for code, names in _CURRENCIES.items()))
_ROUGHLY = re.compile("[多余来约近小]|大概|左右|上下|出头")
_PADDING = re.compile("人民币|RMB|CNY|[¥整正钱]|,(?=\\d{3})|^大")
_SUM = re.compile("(?:(?P<yuan>[^元块圆蚊角毛分]+)(?:[元块圆蚊]|$))?零?(?:(?P<jiao>.)(?:[角毛]|$))?(?:(?P<fen>.)分?)?")
_SHORTHAND = str.maketrans("WK", "万千")


def read_money(text: str) -> Reading | None:
    text = compact(text)
    parts, warning = {}, None
    if currency := _CURRENCY.search(text):
        parts["currency"] = str(currency.lastgroup)
        warning = ("foreign-currency", f"金额的币种是 {currency.lastgroup}，未折算成人民币")
        text = _CURRENCY.sub("", text)
        if currency.lastgroup == "VND":  # Its thousands are set off with full stops.
            text = re.sub(r"\.(?=\d{3}(?!\d))", "", text)
    if _ROUGHLY.search(text):
        parts["approximate"] = "true"
    match = _SUM.fullmatch(_PADDING.sub("", _ROUGHLY.sub("", text)).translate(_SHORTHAND))
    if not match or not match[0]:
        return None
    total = Decimal(0)
    for unit, power in (("yuan", 0), ("jiao", -1), ("fen", -2)):
        if (amount := number(match[unit] or "0")) is None:
            return None
        total += amount.scaleb(power)
    return Reading(f"{total.normalize():f}", parts, warning)
