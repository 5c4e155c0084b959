"""What a .txt, .docx and .pdf share: the whole file is one record."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from zhailu.files.columns import Columns
from zhailu.results import MAX_RECORD_CHARACTERS, Note, Record
from zhailu.text import decoded, require_text

_INTERVIEWEE = "被[询讯詢訊][问問]人"
_TITLE = r"(?m)^(?!.{0,4}(?:以上|上述))[^\n。，：]{0,20}?[询讯詢訊][ 　]*[问問][ 　]*[笔筆][ 　]*[录錄]"
_HEADER_LABEL = "(?:[询讯詢訊][问問])?(?:[时時][ 　]*[间間]|地[ 　]*[点點])"
# Each stands once in an interview. A running page title or a signature line is followed by none of this.
_OPENINGS = (
    re.compile(_TITLE + rf"(?=[^问問答签簽续續。，]{{0,40}}?\s(?:{_HEADER_LABEL}|{_INTERVIEWEE}))"),
    re.compile(_INTERVIEWEE + "(?=[^签簽问問。]{0,40}?(?:性[ 　]*[别別]|[，,（(][男女][，,）)]))"),
    re.compile(_INTERVIEWEE + "(?:姓名)?[：:](?=[^签簽被。]{0,200}?[问問][：:][^。？]{0,20}(?:基本情况|姓名|叫什么))"),
)


def document_record(text: str, name: str) -> Record:
    """Of several interviews only the first fills the form, so that no row mixes two people."""
    starts = max(([match.start() for match in opening.finditer(text)] for opening in _OPENINGS), key=len)
    if len(starts) < 2:
        return Record(text, source=name)
    note = Note(
        "several-interviews", None, f"这个文件里像是有 {len(starts)} 份笔录，只摘录了第一份；请拆成每份一个文件"
    )
    return Record(text, source=name, notes=(note,), fill_until=starts[1])


def read_txt(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    with decoded(stream) as file:
        # One character past the limit is enough to be refused.
        yield document_record(require_text(file.read(MAX_RECORD_CHARACTERS + 1), name), name)
