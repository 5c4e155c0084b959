"""What Word and Excel files share: the container, and what can be wrong with it."""

import zipfile
from typing import BinaryIO

from zhailu.errors import ZhailuError
from zhailu.text import too_large

MAX_UNPACKED_BYTES = 1_000_000_000

_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def damaged(name: str, kind: str) -> ZhailuError:
    return ZhailuError("file-damaged", f"{name}: damaged, or not really {kind}; open it and save it again")


def locked(name: str) -> ZhailuError:
    return ZhailuError("file-password", f"{name}: needs a password; save a copy without one")


def old_format(name: str) -> ZhailuError:
    return ZhailuError("old-format", f"{name}: an old Word or WPS format; save it as .docx or .xlsx")


def check_container(stream: BinaryIO, name: str, limit: int = MAX_UNPACKED_BYTES) -> bool:
    """Refuses a password or a huge unpacked size. Returns whether the file is in Office's old binary container."""
    is_old = stream.read(len(_OLE)) == _OLE
    if is_old and _ENCRYPTED in stream.read():
        raise locked(name)
    if not is_old and zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            # Pictures are never unpacked.
            if sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename) > limit:
                raise too_large(name, "unpacks to a size", limit)
    stream.seek(0)
    return is_old
