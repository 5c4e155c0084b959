import asyncio
import json
import os
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from shutil import which

import httpx
import pytest
import schemathesis
from conftest import run_zhailu
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from serving import REPORT, TOKEN, Server

from zhailu.workbench.errors import Refusal
from zhailu.workbench.web import queue
from zhailu.workbench.web.access import Access


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("api") / "data") as running:
        yield running
    assert running.log.read_bytes() == b""


def test_many_callers_at_once_get_what_python_gives_and_nothing_is_stored(api, extractor):
    def call(n):
        texts, form = (
            [f"😀{n}号：{REPORT}", "", "问：姓名？答：黎文山。"][: n % 3 + 1],
            ("incident", "transcript")[n % 2],
        )
        answer = api.http.post("/v1/extract", json={"form": form, "texts": texts}).json()
        return answer == {"results": [result.to_dict() for result in extractor.extract_many(texts, form=form)]}

    with ThreadPoolExecutor(48) as pool:
        assert all(pool.map(call, range(96)))
    assert not any("河湾".encode() in path.read_bytes() for path in api.data.rglob("*") if path.is_file())


@pytest.mark.parametrize("path", ["/", "/docs", "/openapi.json", "/v1/forms", "/app/batches", "/app/models"])
def test_the_token_is_always_needed(api, path):
    assert api.http.get(path).status_code == 200
    for header in ("", "Bearer wrong", f"Basic {TOKEN}", "Bearer 口令".encode()):
        assert api.http.get(path, headers={"Authorization": header}).status_code == 401


def test_other_sites_are_refused(api):
    def status(**headers):
        return api.http.get("/v1/forms", headers=headers).status_code

    assert status(Host=f"localhost:{api.port}") == status(Origin=f"http://127.0.0.1:{api.port}") == 200
    assert status(Host="rebound.example") == status(Host="localhost.example") == 400
    assert status(Origin="http://other.example") == status(Origin="null") == status(Origin="http://127.0.0.1:1") == 403
    assert "default-src 'none'" in api.http.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        ({"form": "incident"}, 422, "texts"),
        ({"form": "incident", "texts": [REPORT, 7]}, 422, "texts.1"),
        ({"texts": [REPORT]}, 422, "form"),
        ({"form": "examples/our-incident.toml", "texts": [REPORT]}, 422, "form"),
        (b'{"texts": [', 422, "body"),
        (b"[" * 100_000, 422, "body"),
        (json.dumps({"texts": [REPORT]}, ensure_ascii=False).encode("gbk"), 422, "body"),
        ({"form": "incident", "texts": ["a" * 500_001]}, 413, "texts"),
        ({"form": "incident", "texts": [""] * 10_001}, 413, "texts"),
        (b" " * 8_000_001, 413, None),
        (iter([b" " * 1_000_000] * 9), 413, None),
    ],
    ids=range(11),
)
def test_a_bad_request_names_its_field_and_repeats_no_text(api, body, status, field):
    content = json.dumps(body) if isinstance(body, dict) else body
    answer = api.http.post("/v1/extract", content=content, headers={"Content-Type": "application/json"})
    assert (answer.status_code, answer.json()["error"].get("field")) == (status, field)
    assert "张伟" not in answer.text


def test_half_an_emoji_keeps_its_place(api):
    body = json.dumps({"form": "incident", "texts": ["\ud83d" + REPORT]})
    (result,) = api.http.post("/v1/extract", content=body, headers={"Content-Type": "application/json"}).json()[
        "results"
    ]
    assert result["fields"]["caller"][0]["start"] == 4


def test_overload_is_refused_and_passes(extractor, monkeypatch):
    monkeypatch.setattr(queue, "MAX_WAITING_REQUESTS", 3)

    async def burst(waiting, count):
        calls = (waiting.extract(extractor, extractor.forms["incident"], [REPORT]) for _ in range(count))
        answers = await asyncio.gather(*calls, return_exceptions=True)
        return [answer.status if isinstance(answer, Refusal) else len(answer) for answer in answers]

    async def two_bursts():
        waiting = queue.ExtractionQueue()
        return await burst(waiting, 5) + await burst(waiting, 1)

    assert asyncio.run(two_bursts()) == [1, 1, 1, 503, 503, 1]


def test_schemathesis_finds_no_fault(api):
    schema = schemathesis.openapi.from_dict(api.http.get("/openapi.json").json())
    checks = schemathesis.checks
    cases = st.one_of(
        [schema["/v1/extract"]["POST"].as_strategy(generation_mode=m) for m in schemathesis.GenerationMode]
    )

    @settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck), database=None)
    @given(cases, st.booleans())
    def check(case, real_form):
        if real_form and isinstance(case.body, dict):
            case.body["form"] = "incident"
        wanted = [checks.not_a_server_error, checks.status_code_conformance, checks.response_schema_conformance]
        case.call_and_validate(api.address.rstrip("/"), headers={"Authorization": f"Bearer {TOKEN}"}, checks=wanted)

    check()


def test_a_made_token_is_printed_and_outlives_a_restart(tmp_path):
    with Server(tmp_path / "data", token="") as running:
        first = running.address
        assert httpx.get(first, trust_env=False).status_code == 200
        running.stop()
        running.start()
        assert running.address == first


def test_a_port_in_use_and_a_folder_in_use(api, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, messages = run_zhailu("serve", "--data", tmp_path, "--port", taken.getsockname()[1])
    assert (status, "see --port" in messages) == (2, True)
    status, _, messages = run_zhailu("serve", "--data", api.data, "--port", 0)
    assert (status, "another workbench" in messages) == (2, True)


def test_the_network_needs_tls_or_a_proxy():
    with pytest.raises(Exception, match="add --cert and --key, or --proxy"):
        Access(token="t", host="0.0.0.0")
    access = Access(token="t", host="0.0.0.0", proxy="https://forms.example")
    assert access.is_our_host("forms.example")
    assert not access.is_our_host("other.example")
    assert access.is_our_origin("https://forms.example", "127.0.0.1:8760")


@pytest.mark.skipif(not which("openssl"), reason="needs openssl")
def test_tls(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    options = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run(["openssl", *options, "-out", cert, "-keyout", key], check=True, capture_output=True)
    with Server(tmp_path / "data", "--cert", cert, "--key", key) as running:
        trusting = ssl.create_default_context(cafile=os.fspath(cert))
        assert running.address.startswith("https://")
        assert httpx.get(f"{running.address}healthz", verify=trusting, trust_env=False).json() == {"status": "ok"}
