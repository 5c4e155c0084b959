"""The errors that zhailu raises on purpose."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ZhailuError(Exception):
    """A fault that the user can mend. `code` is stable; the message is one line and holds no record text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class UsageError(ZhailuError):
    """The request itself is wrong, whatever the records hold."""


def first_problem(error: ValidationError, depth: int | None = None) -> str:
    """The first thing that Pydantic rejected, without the rejected value. Keys below `depth` may be record text."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"][:depth]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
