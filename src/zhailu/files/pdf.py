"""Reading a PDF's text layer by position, since a filled-in form may store its labels and values apart."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

import pypdfium2
from pypdfium2 import raw

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.documents import document_record
from zhailu.files.office import damaged, locked
from zhailu.files.page_layout import Box, Glyph, Line, joined, page_lines
from zhailu.results import MAX_RECORD_CHARACTERS, Record

_RADICALS = re.compile("[\u2f00-\u2fd5]")
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd\ufffe]")


def read_pdf(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    """PDFium is not thread-safe: call this from one thread at a time."""
    lines: list[Line] = []
    first_lines: set[str] = set()
    length = 0
    try:
        with pypdfium2.PdfDocument(stream) as document:
            document.init_forms()
            for number, page in enumerate(document, 1):
                if document.formenv:
                    page.flatten()  # Values typed into form fields become page text.
                    page.close()
                    page = document[number - 1]
                found = _lines(page)
                _refuse_pictures(page, text := joined(found), f"{name}, page {number}")
                page.close()
                heading = re.sub(r"\d", "", found[0].text) if found else ""
                # A running title must not land in the middle of a sentence.
                lines += (
                    found[1:] if found and heading in first_lines and lines and lines[-1].runs_into(found[0]) else found
                )
                first_lines.add(heading)
                if (length := length + len(text)) > 2 * MAX_RECORD_CHARACTERS:
                    break
    except pypdfium2.PdfiumError as error:
        raise (locked(name) if error.err_code == raw.FPDF_ERR_PASSWORD else damaged(name, "a PDF")) from None
    if not (text := joined(lines)):
        raise ZhailuError("scanned", f"{name}: has no text layer; run OCR on it, or use the Word original")
    # Some fonts map 人 to the radical ⼈.
    yield document_record(_RADICALS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text), name)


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


def _lines(page: pypdfium2.PdfPage) -> list[Line]:
    """Text at another angle than most, such as a watermark, comes last."""
    layer = page.get_textpage()
    by_angle: dict[int, list[Glyph]] = defaultdict(list)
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
        glyph = Glyph(min(a.real, b.real), max(a.real, b.real), (a.imag + b.imag) / 2, abs(a.imag - b.imag), character)
        by_angle[degrees].append(glyph)
    drawn = [Box(*stroke.get_bounds()) for stroke in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    groups = sorted(by_angle.items(), key=lambda group: -len(group[1]))
    return [
        line for angle, glyphs in groups for line in page_lines(glyphs, [] if angle else drawn, min(page.get_size()))
    ]
