"""What the commands print."""

import re
import sys
from importlib.util import find_spec

from zhailu.errors import UsageError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """On one line, and unable to command the terminal."""
    return _CONTROL.sub(" ", text)


def print_error(message: str) -> None:
    print(f"zhailu: {printable(message)}", file=sys.stderr)


def require_training() -> None:
    if not all(map(find_spec, ("torch", "transformers", "peft", "onnx", "tomli_w"))):
        raise UsageError("extra-needed", 'this needs the train extra: in zhailu\'s folder, run pip install ".[train]"')
