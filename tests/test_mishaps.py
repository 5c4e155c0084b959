"""Full disks, read-only folders, Ctrl-C and limits: nothing is lost, and nobody sees a traceback."""

import errno
import signal
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest
from conftest import read_lines, run_zhailu, write_lines
from serving import REPORT, Server, wait_for

from zhailu import ZhailuError
from zhailu.files.columns import Columns
from zhailu.files.inputs import find_sources
from zhailu.jobs import run_job
from zhailu.results import MAX_RECORD_CHARACTERS

resource = pytest.importorskip("resource")

CAN_MOUNT = which("unshare") and not subprocess.call(["unshare", "-rm", "mount", "-t", "tmpfs", "-", "/tmp"])
EXTRACT = [sys.executable, "-m", "zhailu", "extract", "--form", "incident"]


@pytest.fixture
def records(tmp_path):
    return write_lines(tmp_path / "in.jsonl", ({"id": n, "text": f"{n}号：{REPORT}"} for n in range(3000)))


@pytest.mark.skipif(not CAN_MOUNT, reason="needs the right to a mount namespace")
@pytest.mark.parametrize(("options", "cause"), [("size=200k", "No space left"), ("ro", "Read-only")])
def test_a_job_on_a_bad_disk_says_why_and_goes_on_once_it_is_mended(records, tmp_path, options, cause):
    (disk := tmp_path / "disk").mkdir()
    script = (
        f'mount -t tmpfs -o {options} - "$0"; "$@"; echo "status $?" >&2; ls "$0" >&2; '
        'mount -o remount,rw,size=50m "$0"; "$@" && cat "$0/out.jsonl"'
    )
    command = ["unshare", "-rm", "sh", "-c", script, disk, *EXTRACT, records, "-o", disk / "out.jsonl"]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    refusal, status, counts = done.stderr.splitlines()
    assert (cause in refusal, status, counts[:10]) == (True, "status 1", "3,000 read")
    assert len(set(done.stdout.splitlines())) == 3000


def test_ctrl_c_keeps_the_work_done(records, tmp_path):
    journal, output = tmp_path / ".out.jsonl.partial" / "results.jsonl", tmp_path / "out.jsonl"
    as_in_a_terminal = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*EXTRACT, records, "-o", output], stderr=subprocess.PIPE, **as_in_a_terminal) as job:
        wait_for(lambda: journal.exists() and journal.stat().st_size)
        job.send_signal(signal.SIGINT)
        assert (job.communicate()[1], job.returncode, output.exists()) == (b"", 130, False)
    assert run_zhailu("extract", records, "--form", "incident", "-o", output)[0] == 0
    assert [line["id"] for line in read_lines(output)] == list(range(3000))


def test_an_output_that_excel_holds_open_is_written_once_it_is_closed(extractor, tmp_path, monkeypatch):
    (output := tmp_path / "out.xlsx").write_bytes(b"earlier")
    sources = find_sources([write_lines(tmp_path / "in.jsonl", [{"text": REPORT}])])

    def as_on_windows(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(ZhailuError, match="close it if it is open"):
            run_job(extractor, extractor.forms["incident"], sources, Columns(), output)
    assert output.read_bytes() == b"earlier"
    assert run_job(extractor, extractor.forms["incident"], sources, Columns(), output).read == 1
    assert output.read_bytes().startswith(b"PK")


def test_just_under_and_over_the_limits_with_little_memory(tmp_path):
    longest = (REPORT * MAX_RECORD_CHARACTERS)[:MAX_RECORD_CHARACTERS]
    write_lines(tmp_path / "a.jsonl", [{"text": longest}, {"text": longest + "。"}])
    with (tmp_path / "b.xlsx").open("wb") as file:
        file.truncate(200_000_001)

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))

    output = tmp_path / "out" / "out.jsonl"
    command = [*EXTRACT, tmp_path / "a.jsonl", tmp_path / "b.xlsx", "--workers", "2", "-o", output]
    assert subprocess.call(command, preexec_fn=capped) == 1
    under, *over = read_lines(output)
    assert sum(entity["text"] == "138 0013 8000" for entity in under["entities"]) == longest.count("138 0013 8000")
    assert [line["error"]["code"] for line in over] == ["record-too-long", "file-too-large"]


def test_a_workbench_that_cannot_write_says_so_and_keeps_what_it_had(tmp_path):
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))}
    with Server(tmp_path / "data", **small_files) as server:
        batch, record = server.paste()
        answer = server.http.post(f"/app/batches/{batch}/files", params={"name": "a.txt"}, content=REPORT * 20_000)
        assert (answer.status_code, answer.json()["error"]["code"]) == (507, "not-saved")
        assert server.record(record["id"]) == record
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
