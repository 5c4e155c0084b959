"""Reading .docx as Word shows it with all changes accepted.

The XML is walked here because python-docx leaves out text boxes, content controls and tracked insertions.
"""

import zipfile
import zlib
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from zhailu.errors import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.documents import document_record
from zhailu.files.office import check_container, damaged, old_format
from zhailu.results import Record

MAX_UNPACKED_DOCUMENT_BYTES = 100_000_000

# Deleted text, a text box's copy for old Word, phonetic guides, and properties (which list tab stops).
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_TICK_BOXES = {"52": "☑", "FE": "☑", "FC": "√", "50": "√", "A3": "□", "A8": "□", "6F": "□"}
_ON = ("1", "true", "on")


def read_word(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    try:
        if check_container(stream, name, MAX_UNPACKED_DOCUMENT_BYTES):
            raise old_format(name)
        with zipfile.ZipFile(stream) as archive:
            parts = ElementTree.fromstring(archive.read("_rels/.rels"))
            main = {part.get("Type", "").rpartition("/")[2]: part.get("Target", "") for part in parts}["officeDocument"]
            body = ElementTree.fromstring(archive.read(main.lstrip("/"))).find("{*}body")
        if body is None:
            raise damaged(name, "a Word document")
        text = _text(body).strip("\n")
    except zipfile.BadZipFile, zlib.error, KeyError, EOFError, ElementTree.ParseError, RuntimeError:
        raise damaged(name, "a Word document") from None
    if body.find(".//{*}altChunk") is not None:
        raise ZhailuError("file-damaged", f"{name}: holds another file inside it; open it in Word and save it again")
    pictures = body.find(".//{*}blip") is not None or body.find(".//{*}imagedata") is not None
    if pictures and len("".join(text.split())) < 20:
        raise ZhailuError("scanned", f"{name}: holds pictures and no text; run OCR on it first")
    if not text.strip():
        raise ZhailuError("no-records", f"{name}: holds no text")
    yield document_record(text, name)


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _attribute(element: Element, name: str, default: str) -> str:
    return next((value for key, value in element.attrib.items() if _name(key) == name), default)


def _is_set(element: Element, path: str) -> bool:
    found = element.find(path)
    return found is not None and _attribute(found, "val", "on") in _ON


def _text(element: Element) -> str:
    tag = _name(element.tag)
    if tag == "t":
        return element.text or ""
    if tag == "sym":
        return _TICK_BOXES.get(_attribute(element, "char", "")[-2:].upper(), " ")
    if tag == "ddList":  # The drop-down list and tick box of Word's older forms.
        entries = [_attribute(entry, "val", "") for entry in element.iterfind("{*}listEntry")]
        chosen = element.find("{*}result")
        return entries[int(_attribute(chosen, "val", "0")) if chosen is not None else 0] if entries else ""
    if tag == "checkBox":
        state = "{*}checked" if element.find("{*}checked") is not None else "{*}default"
        return "☑" if _is_set(element, state) else "□"
    if tag in _CHARACTERS:
        return _CHARACTERS[tag]
    if (
        tag in _NOT_SHOWN
        or (tag == "r" and _is_set(element, "{*}rPr/{*}vanish"))
        or (tag == "sdt" and _is_set(element, "{*}sdtPr/{*}showingPlcHdr"))
    ):
        return ""
    inside = "".join(map(_text, element))
    if tag == "p":
        return inside if _is_set(element, "{*}pPr/{*}rPr/{*}del") else inside + "\n"
    if tag == "tc":
        return inside.strip("\n") + "\t"
    if tag == "tr":
        return inside.removesuffix("\t") + "\n"
    return "\n" + inside if tag == "txbxContent" else inside
