"""Refusals, each with its HTTP status."""

import logging
import traceback

from zhailu.errors import ZhailuError


class Refusal(ZhailuError):
    """Messages that only the page meets are in Chinese."""

    def __init__(self, status: int, code: str, message: str, field: str | None = None) -> None:
        super().__init__(code, message)
        self.status = status
        self.field = field


def not_found(what: str) -> Refusal:
    return Refusal(404, "not-found", f"找不到{what}，可能已被删除")


def log_failure(error: BaseException) -> None:
    """Where it happened and what kind it is. Its message might quote a record."""
    cause = getattr(error, "sqlite_errorname", None) or getattr(error, "strerror", None) or ""
    frames = "".join(traceback.format_tb(error.__traceback__)) if not cause else ""
    logging.getLogger("zhailu").error("%s %s\n%s", type(error).__name__, cause, frames)
