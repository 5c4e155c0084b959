"""One job over many shards, on a Ray cluster whose nodes all see the same files.

Each worker reads and writes its shard itself, so no record text enters Ray's object store or is spilled from it.
"""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray
from pydantic import TypeAdapter

from zhailu.batching import tune_interpreter
from zhailu.devices import load_on
from zhailu.errors import UsageError, ZhailuError
from zhailu.extractor import Extractor
from zhailu.files.columns import Columns
from zhailu.files.inputs import Source
from zhailu.files.journal import Tally
from zhailu.forms.definition import Form
from zhailu.jobs import OUTPUT_SUFFIXES, describe_settings, run_job

_TALLY = TypeAdapter(Tally)


@dataclass(frozen=True)
class ClusterJob:
    """`model` is a name or a path that every node has."""

    model: str
    form: Form
    columns: Columns
    output: Path
    device: str = "cpu"

    def result_of(self, shard: Source) -> Path:
        """Two shards in different folders may share a name."""
        return (
            self.output
            / f"{Path(shard.name).stem[:40]}-{hashlib.sha256(os.fsencode(str(shard.content))).hexdigest()[:8]}.jsonl"
        )

    def receipt_of(self, shard: Source) -> Path:
        return self.output / ".done" / self.result_of(shard).stem


def run_on_cluster(
    address: str,
    job: ClusterJob,
    extractor: Extractor,
    shards: Sequence[Source],
    *,
    restart: bool,
    report: Callable[[Tally], None],
) -> Tally:
    """A finished shard is run again only if its file has changed."""
    _check(address, job, shards)
    job = replace(job, model=str(Path(job.model).resolve()) if job.model not in ("fast", "accurate") else job.model)
    job = replace(job, output=job.output.resolve())
    shards = [replace(shard, content=Path(shard.name).resolve()) for shard in shards]
    settings = describe_settings(extractor, job.form, job.columns)
    total, pending = Tally(), []
    for shard in shards:
        receipt = job.receipt_of(shard)
        done = json.loads(receipt.read_bytes()) if receipt.exists() and job.result_of(shard).exists() else None
        if done and done["settings"] != settings and not restart:
            message = f"{job.output}: holds results of another model, form or version; add --restart to replace them"
            raise UsageError("job-changed", message)
        if done and done["stamp"] == _stamp(shard) and not restart:
            total.add(_TALLY.validate_python(done["tally"]))
        else:
            pending.append(shard)
    if pending:
        (job.output / ".done").mkdir(parents=True, exist_ok=True)
        for tally in _distributed(address, job, pending, settings):
            total.add(tally)
            report(total)
    return total


def _check(address: str, job: ClusterJob, shards: Sequence[Source]) -> None:
    if address != "auto" and ":" not in address:  # Ray would start a cluster of its own.
        raise UsageError("bad-address", f"{address}: give a running cluster's HOST:PORT, or auto")
    if job.output.suffix.lower() in OUTPUT_SUFFIXES or job.output.is_file():
        raise UsageError("unknown-output", f"{job.output}: with --ray the output is a folder")
    if any(not isinstance(shard.content, Path) for shard in shards):
        raise UsageError("no-input", "--ray needs files")
    if any(Path(shard.name).resolve().is_relative_to(job.output.resolve()) for shard in shards):
        raise UsageError("output-is-input", f"{job.output}: holds an input; write somewhere else")


def _stamp(shard: Source) -> list[int]:
    path = Path(str(shard.content))
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else []


def _distributed(address: str, job: ClusterJob, shards: list[Source], settings: dict[str, str]) -> Iterator[Tally]:
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError, ValueError:
        raise UsageError("no-cluster", f"{address}: no Ray cluster answers there") from None
    try:
        resource = "GPU" if job.device == "cuda" else "CPU"
        if not (workers := min(int(ray.cluster_resources().get(resource, 0)), len(shards))):
            raise UsageError("no-cluster", f"{address}: this cluster has no {resource}")
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        pool = ray.data.ActorPoolStrategy(
            min_size=1, initial_size=workers, max_size=workers, max_tasks_in_flight_per_actor=1
        )
        numbers = ray.data.from_items(list(range(len(shards))), override_num_blocks=len(shards))
        ended = numbers.map(
            _Worker,
            fn_constructor_args=(job, shards, settings),
            compute=pool,
            num_cpus=1,
            num_gpus=int(resource == "GPU"),
        )
        for row in ended.iter_rows():
            yield _TALLY.validate_json(row["tally"])
    finally:
        ray.shutdown()


class _Worker:
    def __init__(self, job: ClusterJob, shards: list[Source], settings: dict[str, str]) -> None:
        tune_interpreter()
        self._job, self._shards, self._settings = job, shards, settings
        self._extractor: Extractor | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        """A shard that fails counts as one failure, and the others go on."""
        shard = self._shards[row["item"]]
        try:
            tally = self._run(shard)
        except (ZhailuError, OSError) as error:
            tally = Tally(failed=1, first_failures=[f"{shard.name}: {error}"])
        return {"tally": _TALLY.dump_json(tally)}

    def _run(self, shard: Source) -> Tally:
        job, stamp = self._job, _stamp(shard)
        self._extractor = self._extractor or load_on(job.device, job.model, workers=1)
        if describe_settings(self._extractor, job.form, job.columns) != self._settings:
            raise ZhailuError("node-differs", "a node has another model or version of zhailu")
        if not stamp or not job.receipt_of(shard).parent.exists():
            raise ZhailuError("file-not-found", "a node does not see this file or the output folder")
        # A journal of a file that has since changed is of no use, so each shard starts afresh.
        tally = run_job(self._extractor, job.form, [shard], job.columns, job.result_of(shard), restart=True)
        if tally.read:
            draft = Path(f"{job.receipt_of(shard)}.partial")
            done = {"settings": self._settings, "stamp": stamp, "tally": _TALLY.dump_python(tally)}
            draft.write_text(json.dumps(done), encoding="ascii")
            draft.replace(job.receipt_of(shard))
        return tally
