"""The network on ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor

import onnxruntime

from zhailu.batching import in_batches
from zhailu.errors import UsageError
from zhailu.tagging.crf import Scores
from zhailu.tagging.vocabulary import Ids

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_TOKENS_A_TASK = 300


class Runtime:
    """Runs each window alone and unpadded, a window a worker: int8 scales then depend on no other record."""

    def __init__(self, network: bytes, workers: int | None = None, device: str = "cpu") -> None:
        if device not in _PROVIDERS:
            raise UsageError("unknown-device", f"{device}: no such device; give cpu or cuda")
        if _PROVIDERS[device] not in onnxruntime.get_available_providers():
            raise _no_gpu()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # A pattern is kept for each length seen.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            network,
            options,
            providers=[_PROVIDERS[device]],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower than its parts.
        )
        if _PROVIDERS[device] not in self._session.get_providers():  # It falls back to the CPU without an error.
            raise _no_gpu()
        self._pool = ThreadPoolExecutor(workers or _usable_cores(), thread_name_prefix="zhailu")

    def __call__(self, windows: list[Ids]) -> list[Scores]:
        tasks = list(in_batches(windows, len, _TOKENS_A_TASK))
        return [scores for task in (map if len(tasks) == 1 else self._pool.map)(self._run, tasks) for scores in task]

    def _run(self, windows: list[Ids]) -> list[Scores]:
        return [self._session.run(["emissions"], {"ids": ids[None]})[0][0] for ids in windows]


def _no_gpu() -> UsageError:
    needs = "an NVIDIA GPU, CUDA, and onnxruntime-gpu in place of onnxruntime"
    return UsageError("no-gpu", f"cuda: no GPU can be used here; it needs {needs}")


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
