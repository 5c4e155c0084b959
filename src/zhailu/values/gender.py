"""Stated gender."""

from zhailu.values.reading import Reading, compact

_WORDS = {
    "男": ("男", "男性", "男的", "男生", "M", "MALE", "NAM"),
    "女": ("女", "女性", "女的", "女生", "F", "FEMALE", "NỮ", "NU"),
}


def read_gender(text: str) -> Reading | None:
    return next((Reading(gender) for gender, words in _WORDS.items() if compact(text) in words), None)
