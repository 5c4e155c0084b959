"""A real `zhailu serve` on loopback, for tests and benchmarks."""

import os
import subprocess
import sys
import time
from urllib.parse import quote

import httpx

TOKEN = "token-of-the-test"
REPORT = "报警人张伟称其手机在河湾市场被盗，电话138 0013 8000。"


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, data, *options, token=TOKEN, **popen):
        self.data, self.options, self.token, self.popen, self.port = data, options, token, popen, 0
        self.log = data.with_name(f"{data.name}.log")
        self.start()

    def start(self):
        command = [sys.executable, "-X", "utf8", "-m", "zhailu", "serve", "--data", self.data, "--port", self.port]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, [*command, *self.options])),
                env={**os.environ, "ZHAILU_TOKEN": self.token},
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                **self.popen,
            )
        self.address = next((line.split()[0] for line in self.process.stdout if line.startswith("http")), None)
        assert self.address, self.log.read_text(encoding="utf-8")
        self.port = httpx.URL(self.address).port
        self.http = self.client("陆青")

    def client(self, clerk):
        address = httpx.URL(self.address)
        headers = {"Authorization": f"Bearer {self.token or address.params['token']}", "X-Clerk": quote(clerk)}
        return httpx.Client(base_url=address.copy_with(query=None), headers=headers, timeout=60, trust_env=False)

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.stop()

    def ask(self, method, path, **options):
        return self.http.request(method, f"/app{path}", **options).raise_for_status()

    def upload(self, name, content, form="incident", **parameters):
        batch = self.ask("POST", "/batches", json={"name": name, "form": form}).json()["id"]
        self.ask("POST", f"/batches/{batch}/files", params={"name": name, **parameters}, content=content)
        self.wait_for_intake()
        return batch

    def wait_for_intake(self, seconds=60):
        wait_for(
            lambda: not any(b["files_waiting"] or b["refilling"] for b in self.ask("GET", "/batches").json()), seconds
        )

    def listed(self, batch, status="open"):
        return self.ask("GET", f"/batches/{batch}/records", params={"status": status}).json()["records"]

    def paste(self, text=REPORT, form="incident"):
        kept = self.ask("POST", "/records", json={"form": form, "text": text}).json()
        return kept["batch"], self.record(kept["id"])

    def record(self, number):
        return self.ask("GET", f"/records/{number}").json()

    def edit(self, record, action, **details):
        edit = {"version": record["version"], "action": action, **details}
        return self.ask("POST", f"/records/{record['id']}/edits", json=edit).json()
