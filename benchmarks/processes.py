"""Timing whole processes. For Linux."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

ZHAILU = (sys.executable, "-m", "zhailu")


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def timed(*commands: Sequence[object]) -> Cost:
    """The commands run side by side, and their peak memory is summed."""
    start = time.perf_counter()
    # GNU time starts each from a small process: a child of this one would inherit its peak.
    running = [
        subprocess.Popen(
            ["/usr/bin/time", "-f", "\n%M", *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        for command in commands
    ]
    messages = [process.communicate()[1] for process in running]
    seconds = time.perf_counter() - start
    for process, message in zip(running, messages, strict=True):
        if process.returncode:
            raise RuntimeError(f"{process.args!r} failed: {message.decode()[-2000:]}")
    return Cost(seconds, sum(int(message.split()[-1]) for message in messages) // 1024)


def cores() -> int:
    return os.process_cpu_count() or 1


def repeated_to(texts: Iterable[str], characters: int) -> list[str]:
    chosen = []
    for text in cycle(texts):
        chosen.append(text)
        if (characters := characters - len(text)) <= 0:
            break
    return chosen


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts), "utf-8")
    return path
