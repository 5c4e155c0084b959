"""The network on ONNX Runtime."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import onnxruntime

from zhailu.tagging.crf import Scores
from zhailu.tagging.vocabulary import Ids


class Runtime:
    """Runs each window alone and unpadded, a window a core: int8 scales then depend on no other record."""

    def __init__(self, network: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # A pattern is kept for each length seen.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._pool = ThreadPoolExecutor(_usable_cores(), thread_name_prefix="zhailu")

    def __call__(self, windows: list[Ids]) -> Iterator[Scores]:
        return (map if len(windows) == 1 else self._pool.map)(self._run, windows)

    def _run(self, ids: Ids) -> Scores:
        return self._session.run(["emissions"], {"ids": ids[None]})[0][0]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
