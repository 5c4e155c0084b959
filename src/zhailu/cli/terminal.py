"""What the commands print."""

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """On one line, and unable to command the terminal."""
    return _CONTROL.sub(" ", text)


def print_error(message: str) -> None:
    print(f"zhailu: {printable(message)}", file=sys.stderr)


def progress_bar() -> Progress:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True, markup=False, highlight=False, soft_wrap=True), transient=True)
