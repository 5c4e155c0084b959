"""Bytes to text."""

import io
import re
from pathlib import Path
from typing import BinaryIO

from zhailu.errors import ZhailuError

MAX_FILE_BYTES = 200_000_000

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "utf-16", "cp950"]
_SAMPLE_BYTES = 200_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def decoded(stream: BinaryIO) -> io.TextIOWrapper:
    """Line ends become \\n. Bytes that are not text become surrogates, so `require_text` can fail one line alone."""
    import chardet  # Slow to import, and --text has no use for it.

    encoding = chardet.detect(stream.read(_SAMPLE_BYTES), include_encodings=_ENCODINGS, no_match_encoding=None)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding["encoding"] or "utf-8", errors="surrogateescape")


def not_text(place: str) -> ZhailuError:
    return ZhailuError(
        "not-text", f"{place}: holds bytes that are not UTF-8, GB18030, Big5 or UTF-16 text; save it as UTF-8"
    )


def require_text(text: str, place: str) -> str:
    if "\0" in text or _SURROGATE.search(text):
        raise not_text(place)
    return text


def without_surrogates(text: str) -> str:
    """Half of an emoji, as some exports leave, cannot be written out. Offsets stay as they are."""
    return _SURROGATE.sub("\ufffd", text)


def too_large(name: str, what: str, limit: int) -> ZhailuError:
    return ZhailuError("file-too-large", f"{name}: {what} past the limit of {limit // 1_000_000:,} MB; split it")


def unreadable(place: str, error: OSError) -> ZhailuError:
    code = "file-not-found" if isinstance(error, FileNotFoundError) else "file-unreadable"
    return ZhailuError(code, f"{place}: {error.strerror or 'cannot be read'}")


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(str(path), "its size is", MAX_FILE_BYTES)
        with decoded(path.open("rb")) as file:
            return require_text(file.read(), str(path))
    except OSError as error:
        raise unreadable(str(path), error) from None
    except UnicodeError:
        raise not_text(str(path)) from None
