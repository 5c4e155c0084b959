"""The network on ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import onnxruntime

from zhailu.batching import in_batches
from zhailu.tagging.crf import Scores
from zhailu.tagging.vocabulary import Ids

_TOKENS_A_TASK = 300
_LARGE_BYTES = 30_000_000
_MOST_THREADS = 4


class Runtime:
    """Runs each window alone and unpadded, a window a worker: int8 scales then depend on no other record."""

    def __init__(self, network: bytes, workers: int | None = None) -> None:
        workers = workers or os.process_cpu_count() or 1
        self._session = _session(network, threads=1)
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="zhailu")
        # A lone window would leave the other cores idle. Only a large network gains by sharing it out.
        is_shared = workers > 1 and len(network) > _LARGE_BYTES
        self._for_lone_window = _session(network, min(workers, _MOST_THREADS)) if is_shared else self._session

    def __call__(self, windows: list[Ids]) -> list[Scores]:
        if len(windows) == 1:
            return _run(self._for_lone_window, windows)
        tasks, run = list(in_batches(windows, len, _TOKENS_A_TASK)), partial(_run, self._session)
        return [scores for task in (map if len(tasks) == 1 else self._pool.map)(run, tasks) for scores in task]


def _run(session: onnxruntime.InferenceSession, windows: list[Ids]) -> list[Scores]:
    return [session.run(["emissions"], {"ids": ids[None]})[0][0] for ids in windows]


def _session(network: bytes, threads: int) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # A pattern is kept for each length seen.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        network,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower than its parts.
    )
