import subprocess
import sys

import psutil
import pyarrow as pa
import pytest
from conftest import read_lines, run_zhailu, write_lines
from pyarrow import parquet
from ray_nodes import two_nodes
from serving import REPORT, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Ray runs clusters on Linux")


def worker_writing_into(folder):
    for process in psutil.process_iter(["open_files"]):
        if any(
            file.path.startswith(str(folder)) and file.path.endswith(".jsonl")
            for file in process.info["open_files"] or ()
        ):
            return process
    return None


def test_the_same_rows_as_a_local_run_after_a_killed_worker_and_a_changed_shard(tmp_path):
    (shards := tmp_path / "shards").mkdir()
    rows = [{"id": n, "text": f"{n}号：{REPORT}"} for n in range(6000)]
    write_lines(shards / "a.jsonl", rows[:2500])
    parquet.write_table(pa.Table.from_pylist(rows[2500:5990]), shards / "b.parquet")
    write_lines(shards / "c.jsonl", rows[5990:5995])
    output, local = tmp_path / "out", tmp_path / "local.jsonl"

    with two_nodes() as (address, environment):
        arguments = ["extract", shards, "--form", "incident", "--ray", address, "-o", output]
        with subprocess.Popen([sys.executable, "-m", "zhailu", *arguments], env=environment) as job:
            wait_for(lambda: worker_writing_into(output), 120).kill()
        assert job.returncode == 0
        written = {path: path.stat().st_mtime_ns for path in sorted(output.glob("*.jsonl"))}
        write_lines(shards / "c.jsonl", rows[5990:])
        status, _, messages = run_zhailu(*arguments, env=environment)
        assert (status, messages.splitlines()[-1][:20]) == (0, "6,000 read, 0 failed")

    assert [path.stat().st_mtime_ns == earlier for path, earlier in written.items()] == [True, True, False]
    run_zhailu("extract", shards, "--form", "incident", "-o", local)
    assert [line for path in written for line in read_lines(path)] == read_lines(local)
    assert [line["id"] for line in read_lines(local)] == list(range(6000))
