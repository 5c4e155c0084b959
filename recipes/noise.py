"""Other wording and careless typing, in the text around the values."""

import re
from collections.abc import Callable, Sequence
from random import Random

from recipes.markup import Piece, Pieces

_SYNONYMS = [
    group.split()
    for group in (
        "报警人 报案人 来电人 反映人 求助人 举报人 报称人",
        "报警称 报案称 来电称 报称 反映 来所报案称 电话报称 来电反映",
        "联系电话 联系方式 手机号码 电话号码 联系号码 手机号",
        "案发地点 事发地点 发案地点 案发地址 事发地址 发生地点 警情地址",
        "案发时间 事发时间 发案时间 发生时间",
        "接警时间 报警时间 来电时间 受理时间",
        "民警 警员 辅警 值班民警 处警民警",
        "被盗 被偷 失窃 遭窃",
        "经了解 经查 经核实 据了解",
        "户籍所在地 户籍地址 户籍地 家庭住址 户口所在地 原籍住址",
        "现住址 现居住地 暂住地址 现住地 现居地 目前住址",
        "文化程度 学历 受教育程度 教育程度",
        "出生日期 出生年月 出生时间 出生年月日",
        "被询问人 被讯问人 被调查人 被问话人 陈述人",
        "身份证号码 身份证号 公民身份号码 证件号码 证件号",
        "父亲 母亲 哥哥 姐姐 弟弟 妹妹 丈夫 妻子 儿子 女儿 表哥 表妹 舅舅 姑姑 叔叔 嫂子 堂弟",
        "朋友 同事 邻居 老乡 工友 室友 同学",
    )
]
_GROUP_OF = {word: group for group in _SYNONYMS for word in group}
_SYNONYM = re.compile("|".join(sorted(_GROUP_OF, key=len, reverse=True)))
_LAYOUTS = (
    ("[，。；、？！]", ""),
    ("[，。；、]", " "),
    ("。", "，"),
    ("，", "；"),
    ("：", " "),
    ("：", ""),
    ("：", "： "),
    ("，", "， "),
    ("[（）]", "，"),
    ("\n", " "),
    ("\n", ""),
    ("\n", "\t"),
    ("[ \t]+", "\n"),
    ("。$", ""),
)


def _each_plain(pieces: Pieces, change: Callable[[str], str]) -> Pieces:
    """Two values that would run together keep what stood between them."""
    changed = []
    for n, piece in enumerate(pieces):
        text = piece.text if piece.kind else change(piece.text)
        if not text and 0 < n < len(pieces) - 1:
            before, after = pieces[n - 1], pieces[n + 1]
            if before.kind == after.kind or (before.text[-1].isascii() and after.text[0].isascii()):
                text = piece.text
        if text:
            changed.append(piece._replace(text=text))
    return changed


def add_noise(pieces: Pieces, rng: Random, asides: Sequence[str]) -> Pieces:
    """`asides` are clauses of real text that mention nothing, so that unfamiliar words are not taken for names."""
    if rng.random() < 0.5:
        chosen = {word: rng.choice(group) for group in _SYNONYMS for word in group}
        pieces = _each_plain(pieces, lambda text: _SYNONYM.sub(lambda match: chosen[match[0]], text))
    if rng.random() < 0.4:
        pieces = _each_plain(pieces, lambda text: _with_asides(text, rng, asides))
    for pattern, replacement in rng.sample(_LAYOUTS, rng.choice((0, 0, 0, 1, 1, 2))):
        pieces = _each_plain(pieces, lambda text, p=pattern, r=replacement: re.sub(p, r, text))  # type: ignore[misc]
    if rng.random() < 0.25:
        pieces = _each_plain(pieces, lambda text: "".join(_mistyped(c, rng, asides) for c in text))
    if rng.random() < 0.04:
        pieces = [part for piece in pieces for part in (piece, Piece(" "))]
    return pieces


def _with_asides(text: str, rng: Random, asides: Sequence[str]) -> str:
    text = re.sub(
        "[，。]", lambda match: f"，{rng.choice(asides)}{match[0]}" if rng.random() < 0.12 else match[0], text
    )
    # The middle of a long stretch says what happened, and any words may do that.
    if len(text) > 14 and rng.random() < 0.5:
        at = rng.randrange(5, len(text) - 8)
        if re.fullmatch("[一-鿿]+", text[at : at + 3]) and not re.search("[不没错我你他她]", text[at : at + 3]):
            text = text[:at] + rng.choice(asides)[: rng.randint(2, 6)] + text[at + 3 :]
    return text


def _mistyped(character: str, rng: Random, asides: Sequence[str]) -> str:
    if rng.random() > 0.02 or character in "不没我你他她":
        return character
    return rng.choice(("", character * 2, character + " ", rng.choice(rng.choice(asides))))
