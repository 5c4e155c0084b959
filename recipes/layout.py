"""Rearranging a record: its lines in another order, and pages about other people."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile
from random import Random

from recipes.markup import Piece, Pieces, text_of

_SLOT = re.compile(r"【[^】]{2,8}】|[^，。问答\n]{2,8}[：_\t]")
_ABOUT_YOU = re.compile("问[：:][^答]*你(?:的|本人|自己|叫|是|现在)")
_ABOUT_OTHERS = re.compile("[他她父母哥姐弟妹夫妻们]|翻译|老板|同行|家里|成员|签")
_RELATIONS = (
    "你哥哥",
    "你老婆",
    "你父亲",
    "你表姐",
    "那个老板",
    "带路的人",
    "同行的人",
    "你丈夫",
    "他",
    "她",
    "他",
    "她",
)
_OTHERS = (
    "翻译 翻译人员 证人 见证人 同行人员 同车人 监护人 雇主 房东 担保人 在场人 陪同人员 驾驶员 另一人 其同伴".split()
)
_SAYS = (
    "自述：",
    "称：",
    "自我介绍：",
    "当场表示：",
    "插话：",
    "声明：",
    "说：“",
    "到场后说明：",
    "陈述如下：\n",
    "：",
)
_HEADS = ("：", "情况：", "信息\n", "基本情况：\n", "登记如下：", " ")
_INTERVIEWEE = re.compile("被[询讯詢訊调盘][问問查]人|陈述人|当事人")
_REPORTS = re.compile(".{0,3}?(报警|报案|来电|求助)(称|反映|咨询|求助)?")


def split_before(pieces: Pieces, pattern: str) -> list[Pieces]:
    """Cuts wherever the zero-width `pattern` matches in plain text."""
    parts: list[Pieces] = [[]]
    for piece in pieces:
        first, *rest = [piece.text] if piece.kind else re.split(pattern, piece.text)
        parts[-1].append(piece._replace(text=first))
        parts += [[Piece(text)] for text in rest]
    return [kept for part in parts if (kept := [piece for piece in part if piece.text])]


def shuffle_slots(pieces: Pieces, rng: Random) -> Pieces:
    """Neighbouring labelled lines of values change places; lines about anyone else stay where they are."""
    lines = split_before([*pieces, Piece("\n")], r"(?<=\n)")

    def movable(line: Pieces) -> bool:
        mentions = [piece for piece in line if piece.kind]
        named = any(piece.kind == "person" for piece in mentions)
        return bool(mentions and all(p.role for p in mentions) and not named and _SLOT.match(line[0].text))

    for n in range(len(lines) - 1):
        if movable(lines[n]) and movable(lines[n + 1]) and rng.random() < 0.5:
            lines[n], lines[n + 1] = lines[n + 1], lines[n]
    return [piece for line in lines for piece in line][:-1]


def own_turns(pieces: Pieces) -> list[Pieces]:
    """The turns in which the person is asked about themself and no one else, and answers with values."""
    return [
        turn
        for turn in split_before(pieces, "(?=问[：:])")
        if re.match("问[：:][^答]*你", text_of(turn))
        and not _ABOUT_OTHERS.search(text_of([piece for piece in turn if not piece.kind]))
        and any(piece.role for piece in turn)
    ]


def about_someone_else(turn: Pieces, rng: Random) -> Pieces:
    """The same words about another person: a pair that differs only in whose the values are."""
    relation, pronoun = rng.choice(_RELATIONS), rng.choice("他她")
    return [
        Piece(text, kind) if kind else Piece(re.sub("我|本人", pronoun, re.sub("你(?:本人|自己)?", relation, text)))
        for text, kind, _ in turn
    ]


def with_passages(pieces: Pieces, passages: Sequence[Pieces], rng: Random) -> Pieces:
    """Puts each passage at the end, or before a question that turns back to the person."""
    turns = split_before(pieces, "(?=问[：:])")
    places = [n for n, turn in enumerate(turns) if n and _ABOUT_YOU.match(text_of(turn)) and any(p.role for p in turn)]
    added: dict[int, Pieces] = {}
    for passage in passages:
        place = rng.choice(places) if places and rng.random() < 0.5 else len(turns)
        added.setdefault(place, []).extend((Piece("\n"), *passage, Piece("\n")))
    return [piece for n, turn in enumerate([*turns, []]) for piece in (*added.get(n, ()), *turn)]


def own_introduction(pieces: Pieces) -> Pieces:
    """The run of lines in which the person first gives their name and particulars; empty if there are few."""
    lines = dropwhile(lambda line: not any(p.role == "transcript.name" for p in line), split_before(pieces, r"(?<=\n)"))
    run = [piece for line in takewhile(lambda line: any(p.role for p in line), lines) for piece in line]
    return run if sum(bool(piece.role) for piece in run) >= 4 and not re.search("问[：:]", text_of(run)) else []


def introduced_as_someone_else(introduction: Pieces, rng: Random) -> Pieces:
    """Another person's own words, or their block of particulars, under a lead-in that says whose they are."""
    who = rng.choice(_OTHERS)
    pieces = [Piece(text if kind else _INTERVIEWEE.sub(who, text), kind) for text, kind, _ in introduction]
    pieces[0] = pieces[0]._replace(text=re.sub("^答[：:]", "", pieces[0].text) or " ")
    if who in pieces[0].text:
        return pieces
    return [Piece(who + rng.choice(_SAYS if "我" in text_of(pieces) else _HEADS)), *pieces]


def opening_report(pieces: Pieces) -> Pieces:
    """A report cut off where it says who called; empty if it is worded otherwise."""
    for n, (piece, following) in enumerate(pairwise(pieces)):
        if piece.role == "incident.caller" and (cue := _REPORTS.match(following.text)):
            return [*([] if any(p.kind for p in pieces[:n]) else pieces[:n]), piece, Piece(cue[0] + "。")]
    return []
