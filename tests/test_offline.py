"""zhailu in a network namespace with no route out, while strace lists every address that any thread names."""

import re
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest
from conftest import labelled_lines, write_lines

CAN_ISOLATE = all(map(which, ("unshare", "ip", "strace"))) and not subprocess.call(["unshare", "-rn", "true"])
pytestmark = pytest.mark.skipif(not CAN_ISOLATE, reason="needs unshare, ip and strace, and the right to a namespace")

WHOLE_PRODUCT = """
import sys
from pathlib import Path
from conftest import run_zhailu
from serving import Server
import zhailu

data, bert, scratch = map(Path, sys.argv[1:])
assert zhailu.load().extract("张伟报警。", form="incident").fields
assert run_zhailu("train", data, "--from", bert, "--epochs", 1, "-o", scratch / "model")[0] == 0
assert run_zhailu("extract", data, "--model", scratch / "model", "-o", scratch / "out.xlsx")[0] == 0
with Server(scratch / "data") as server:
    assert server.listed(server.upload("a.jsonl", data.read_bytes()))
    print(server.port)
"""


def addresses_named(program, log, *arguments):
    """What the program printed, and each (port, address) that it connected or sent to."""
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    traced = ["strace", "-fqq", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", log]
    command = [*isolated, *traced, sys.executable, "-X", "utf8", "-c", program, *arguments]
    printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    return printed, set(re.findall(r'AF_INET6?, sin6?_port=htons\((\d+)\).*?"([^"]+)"', log.read_text()))


def test_nothing_attempts_a_connection(tiny_bert, tmp_path):
    data = write_lines(tmp_path / "data.jsonl", labelled_lines(40))
    port, named = addresses_named(WHOLE_PRODUCT, tmp_path / "log", data, tiny_bert, tmp_path)
    assert named == {(port.strip(), "127.0.0.1")}  # The test's own requests.


def test_an_attempt_would_be_seen(tmp_path):
    program = "import socket; socket.socket().connect_ex(('127.0.0.2', 9))"
    assert addresses_named(program, tmp_path / "log")[1] == {("9", "127.0.0.2")}
