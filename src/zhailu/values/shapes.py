"""Values with a fixed shape, which a pattern finds more exactly than a model."""

import re
from collections.abc import Iterator

from zhailu.results import Entity
from zhailu.values.plates import PROVINCES

_CHARACTER = r"[A-Za-zＡ-Ｚ\d]"
_SHAPES = {
    "id_number": r"(?<!\d)[1-9]\d{5} ?(?:19|20)\d\d[01]\d[0-3]\d ?\d{3}[\dXxＸ](?!\d)",
    "phone": r"(?<![\d+])(?:\+86[- ]?)?1[3-9]\d(?:\d{8}|[- ]\d{4}[- ]\d{4})(?![- ]?\d)",
    "money": r"(?<![\d.,万千百])\d+[元块]\d[角毛](?:\d分)?",
    # A new-energy plate has one more character, and a letter at one end of its digits.
    "plate": rf"[{PROVINCES}][A-ZＡ-Ｚ][ ·•.-]?(?={_CHARACTER}{{0,3}}\d)"
    rf"(?:[A-K]{_CHARACTER}\d{{4}}|\d{{5}}[DF](?![A-Za-z])|{_CHARACTER}{{5}}|{_CHARACTER}{{4}}[挂学警港澳])(?!\d)",
}
_PATTERN = re.compile("|".join(f"(?P<{label}>{shape})" for label, shape in _SHAPES.items()))


def find_shapes(text: str) -> Iterator[Entity]:
    for match in _PATTERN.finditer(text):
        yield Entity(str(match.lastgroup), match[0], *match.span())
