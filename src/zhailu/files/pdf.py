"""Reading a PDF's text layer by position, since a filled-in form may store its labels and values apart."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import BinaryIO, NamedTuple

import pypdfium2
from pypdfium2 import raw

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.documents import document_record
from zhailu.files.office import damaged, locked
from zhailu.results import MAX_RECORD_CHARACTERS, Record

_NEW_PARAGRAPH = re.compile(r"[^，。：:\d]{1,7}[：:]|【")
_RADICALS = re.compile("[\u2f00-\u2fd5]")
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd\ufffe]")


class _Glyph(NamedTuple):
    left: float
    right: float
    middle: float
    height: float
    text: str


class _Line(NamedTuple):
    text: str
    full: bool
    """Whether it runs to the right margin."""


def read_pdf(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    """PDFium is not thread-safe: call this from one thread at a time."""
    text, runs_on = "", False
    try:
        with pypdfium2.PdfDocument(stream) as document:
            document.init_forms()
            for number, page in enumerate(document, 1):
                if document.formenv:
                    page.flatten()  # Values typed into form fields become page text.
                    page.close()
                    page = document[number - 1]
                lines = _lines(page)
                _refuse_pictures(page, "".join(line.text for line in lines), f"{name}, page {number}")
                page.close()
                for line in lines:
                    # A name or number that wraps must come out whole.
                    text += line.text if runs_on and not _NEW_PARAGRAPH.match(line.text) else "\n" + line.text
                    runs_on = line.full
                if len(text) > MAX_RECORD_CHARACTERS + 1:
                    break
    except pypdfium2.PdfiumError as error:
        raise (locked(name) if error.err_code == raw.FPDF_ERR_PASSWORD else damaged(name, "a PDF")) from None
    if not text.strip():
        raise ZhailuError("scanned", f"{name}: has no text layer; run OCR on it, or use the Word original")
    # Some fonts map 人 to the radical ⼈.
    yield document_record(_RADICALS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text[1:]), name)


def _refuse_pictures(page: pypdfium2.PdfPage, text: str, place: str) -> None:
    """A scan may still carry a few real words: a page number, or the scanner's stamp."""
    if len(_NO_CHARACTER.findall(text)) * 4 > len(text):
        raise ZhailuError(
            "scanned", f"{place}: its fonts give no readable text; run OCR on it, or use the Word original"
        )
    if len(text) < 60:
        bounds = [picture.get_bounds() for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])]
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        if (bounds and not text) or covered * 4 > page.get_width() * page.get_height():
            raise ZhailuError(
                "scanned", f"{place}: a scanned page with no text; run OCR on it, or use the Word original"
            )


def _lines(page: pypdfium2.PdfPage) -> list[_Line]:
    """Text at another angle than most, such as a watermark, comes last."""
    layer = page.get_textpage()
    by_angle: dict[int, list[_Glyph]] = defaultdict(list)
    pending = ""
    for index in range(layer.count_chars()):
        character = pending + chr(raw.FPDFText_GetUnicode(layer, index))
        if pending := character if "\ud800" <= character <= "\udbff" else "":
            continue
        if character.isspace() and raw.FPDFText_IsGenerated(layer, index):
            continue
        degrees = round(math.degrees(raw.FPDFText_GetCharAngle(layer, index)) / 45) * 45 % 360
        left, bottom, right, top = layer.get_charbox(index, loose=True)
        turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
        a, b = complex(left, bottom) * turn, complex(right, top) * turn
        character = character.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        glyph = _Glyph(min(a.real, b.real), max(a.real, b.real), (a.imag + b.imag) / 2, abs(a.imag - b.imag), character)
        by_angle[degrees].append(glyph)
    groups = sorted(by_angle.values(), key=len, reverse=True)
    return [line for glyphs in groups for line in _arranged(glyphs, min(page.get_size()))]


def _arranged(glyphs: list[_Glyph], page_width: float) -> list[_Line]:
    size = median(glyph.height for glyph in glyphs)
    rows: list[list[_Glyph]] = []
    for glyph in sorted(glyphs, key=lambda glyph: -glyph.middle):
        if not rows or rows[-1][0].middle - glyph.middle > 0.6 * size:
            rows.append([])
        rows[-1].append(glyph)
    left, right = min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs)
    lines = []
    for row in rows:
        row.sort(key=lambda glyph: glyph.left)
        gaps = [0.0, *(glyph.left - before.right for before, glyph in pairwise(row))]
        text = "".join(" " * (gap > 0.4 * size) + glyph.text for gap, glyph in zip(gaps, row, strict=True)).strip()
        if text:
            lines.append(_Line(text, row[-1].right > right - 1.5 * size and right - left > 0.6 * page_width))
    return lines
