import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from conftest import EXAMPLES, read_lines, run_zhailu, values

from zhailu.models import BUNDLED

TEXT = "报警人张伟称其手机在河湾市场被盗，电话138 0013 8000。"


def test_a_table_shows_each_value_and_its_source():
    status, printed, messages = run_zhailu("extract", "--text", "\x1b[2J[red]" + TEXT, "--form", "incident")
    assert (status, messages) == (0, "")
    (row,) = (line.split() for line in printed.splitlines() if "联系电话" in line)
    assert row[:6] == ["联系电话", "13800138000", "138", "0013", "8000", "28:41"]
    assert "\x1b" not in printed


def test_standard_input():
    status, printed, _ = run_zhailu("extract", "--form", "incident", "-o", "-", stdin=TEXT.encode())
    assert (status, values(json.loads(printed))["caller"]) == (0, ["张伟"])


@pytest.mark.parametrize(
    ("name", "form", "field"), [("incidents.jsonl", "incident", "location"), ("transcripts", "transcript", "name")]
)
def test_the_examples(tmp_path, name, form, field):
    assert run_zhailu("extract", EXAMPLES / name, "--form", form, "-o", tmp_path / "out.jsonl")[0] == 0
    lines = read_lines(tmp_path / "out.jsonl")
    assert len(lines) > 1
    assert all(field in line["fields"] for line in lines)


def test_failures_get_a_line_each_and_the_rest_are_written(tmp_path):
    (path := tmp_path / "警情.jsonl").write_text(
        f'{{"text": "张伟\n{{"id": "a2", "text": "{TEXT}"}}\n', encoding="utf-8"
    )
    status, _, messages = run_zhailu(
        "extract", path, tmp_path / "无.txt", "--form", "incident", "-o", tmp_path / "out.jsonl"
    )
    broken, missing, counts = messages.splitlines()
    assert status == 1
    assert "警情.jsonl, line 1" in broken
    assert "张伟" not in broken
    assert "无.txt: No such file" in missing
    assert counts.startswith("1 read, 2 failed")
    lines = read_lines(tmp_path / "out.jsonl")
    assert [("error" in line, line["id"]) for line in lines] == [(True, None), (False, "a2"), (True, None)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--form", "invoice"], "invoice: this model has no such form"),
        ([], "say which form"),
        (["--form", "incident", "--model", "nowhere"], "nowhere: no such model"),
        (["--form", "incident", "--model", "accurate"], "zhailu models build accurate"),
        (["--form", "incident", "--device", "tpu"], "tpu: no such device"),
        (["--form", "incident", "--ray", "local", "-o", "out"], "give a running cluster's HOST:PORT"),
        (["--form", "incident", "-o", "out.doc"], "out.doc: the output must be"),
    ],
)
def test_wrong_usage(tmp_path, arguments, message):
    status, _, messages = run_zhailu(
        "extract", "--text", TEXT, *arguments, env={**os.environ, "ZHAILU_HOME": str(tmp_path)}
    )
    (line,) = messages.splitlines()
    assert status == 2
    assert message in line


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("network.onnx", lambda content: content[:-1], "network.onnx: damaged model"),
        ("vocabulary.json", None, "vocabulary.json: damaged model"),
        ("manifest.json", lambda content: content[:50], "manifest.json: damaged model"),
        (
            "manifest.json",
            lambda content: content.replace(b'"format_version": ', b'"format_version": 9'),
            "newer zhailu",
        ),
    ],
)
def test_a_damaged_model(tmp_path, name, damage, message):
    path = shutil.copytree(BUNDLED / "fast", tmp_path / "model") / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    status, _, messages = run_zhailu("extract", "--text", TEXT, "--form", "incident", "--model", path.parent)
    (line,) = messages.splitlines()
    assert status == 1
    assert message in line


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_cuda_says_so():
    status, printed, messages = run_zhailu("extract", "--text", TEXT, "--form", "incident", "--device", "cuda")
    assert (status, printed) == (2, "")
    assert "no GPU can be used here" in messages


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_values():
    arguments = ("extract", EXAMPLES / "incidents.jsonl", "--form", "incident", "-o", "-", "--device")
    on_cpu, on_gpu = (run_zhailu(*arguments, device)[1].splitlines() for device in ("cpu", "cuda"))
    assert len(on_gpu) == 3
    assert [values(json.loads(line)) for line in on_gpu] == [values(json.loads(line)) for line in on_cpu]


def test_a_gbk_console_gets_no_traceback():
    command = [sys.executable, "-m", "zhailu", "extract", "--text", "😀韦𬀩" + TEXT, "--form", "incident"]
    done = subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": "gbk"}, capture_output=True, check=True)
    assert "13800138000" in done.stdout.decode("gbk")
