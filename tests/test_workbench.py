import io
import json
import os
import sqlite3
import threading
from contextlib import closing, suppress

import httpx
import pytest
from conftest import run_zhailu, values
from openpyxl import load_workbook
from serving import REPORT, Server, wait_for

from zhailu.corpus.formats import read_examples
from zhailu.workbench import trainer
from zhailu.workbench.bench import open_bench
from zhailu.workbench.errors import Refusal

WITH_FRIEND = "😀报警人张伟称，他与韦𬀩在河湾市场被骗三千元，张伟已回家。"


def place(words, text=WITH_FRIEND):
    return {"start": text.index(words), "end": text.index(words) + len(words)}


def json_lines(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()


def on_disk(server, words):
    return any(words.encode() in path.read_bytes() for path in server.data.rglob("*") if path.is_file())


def test_edits_are_normalised_undone_and_kept_in_the_history(server):
    _, first = server.paste(WITH_FRIEND)
    record = server.edit(first, "fill", field="caller", **place("韦𬀩"))
    assert values(record["result"])["caller"] == ["张伟", "韦𬀩"]
    assert "people" not in record["result"]["fields"]
    record = server.edit(record, "retype", field="amount", index=0, value="两万八")
    assert values(record["result"])["amount"] == ["28000"]
    assert record["result"]["fields"]["amount"][0]["start"] is None
    record = server.edit(server.edit(record, "confirm"), "remove", field="caller", index=0)
    assert (record["status"], values(record["result"])["caller"]) == ("open", ["韦𬀩"])
    assert (record["history"][0]["clerk"], record["history"][0]["summary"]) == ("陆青", "报警人：张伟、韦𬀩 → 韦𬀩")
    record = server.edit(record, "undo")
    assert record["status"] == "confirmed"
    for _ in range(3):
        record = server.edit(record, "undo")
    assert (record["result"], len(record["history"])) == (first["result"], 8)


def test_a_second_clerk_cannot_overwrite_unawares(server):
    batch, record = server.paste()
    assert server.listed(batch)[0]["clerk"] == "陆青"
    server.edit(record, "retype", field="caller", index=0, value="张薇")
    edit = {"version": record["version"], "action": "confirm"}
    late = server.client("何平").post(f"/app/records/{record['id']}/edits", json=edit)
    assert (late.status_code, "陆青" in late.json()["error"]["message"]) == (409, True)
    assert server.record(record["id"])["status"] == "open"
    edit = {"version": record["version"] + 1, "action": "undo"}
    assert server.client("何平").post(f"/app/records/{record['id']}/edits", json=edit).status_code == 422


def test_undoing_never_confirms_what_a_later_extraction_found(server):
    batch, record = server.paste()
    server.edit(server.edit(record, "confirm"), "retype", field="people", value="何平")
    server.ask("POST", f"/batches/{batch}/refill")
    server.wait_for_intake()
    assert server.edit(server.record(record["id"]), "undo")["status"] == "open"


def test_a_value_keeps_its_warning_and_its_currency_beside_an_edit(server):
    _, record = server.paste("报警人张伟称被骗500美元。")
    result = server.edit(record, "retype", field="amount", value="500元")["result"]
    assert (values(result)["amount"], [note["code"] for note in result["notes"]]) == (
        ["500", "500"],
        ["foreign-currency"],
    )


def test_a_kill_loses_no_acknowledged_edit_and_no_uploaded_row(server):
    _, record = server.paste()
    batch = server.ask("POST", "/batches", json={"name": "三月", "form": "incident"}).json()["id"]
    rows = json_lines(f"{n}号：{REPORT}" for n in range(3000))
    server.ask("POST", f"/batches/{batch}/files", params={"name": "a.jsonl"}, content=rows)
    acknowledged = [record]

    def keep_editing():
        with suppress(httpx.TransportError):
            while len(acknowledged) < 10_000:
                typed = f"张{len(acknowledged)}"
                acknowledged.append(server.edit(acknowledged[-1], "retype", field="caller", index=0, value=typed))

    (editor := threading.Thread(target=keep_editing)).start()
    wait_for(lambda: len(acknowledged) > 10 and server.listed(batch))
    server.stop(kill=True)
    editor.join()
    server.start()
    history = server.record(record["id"])["history"]
    assert history[-len(acknowledged) + 1 :] == acknowledged[-1]["history"]
    server.wait_for_intake()
    assert server.ask("GET", "/batches").json()[0]["open"] == 3000


def test_a_table_is_listed_by_doubt_and_its_failures_explained(server):
    table = f"编号,报警内容,处置情况\n1,{REPORT},{REPORT}\n2,听说老李那边阿福小周有点事,{REPORT}\n".encode("gbk")
    found = server.ask("POST", "/columns", params={"name": "a.csv"}, content=table).json()
    assert found == {"titles": ["编号", "报警内容", "处置情况"], "text": None}
    batch = server.upload("a.csv", table, column="报警内容")
    assert [row["source"] for row in server.listed(batch)] == ["a.csv#3", "a.csv#2"]
    (failure,) = server.listed(server.upload("旧.doc", b"x"), "failed")
    assert "另存为 .docx" in failure["way_out"]


def test_exports_hold_the_corrections_and_settle_only_what_has_a_place(server, tmp_path):
    batch, record = server.paste(WITH_FRIEND)
    server.paste()
    record = server.edit(record, "retype", field="location", index=0, value="=河湾市场东门")
    server.edit(server.edit(record, "retype", field="amount", index=0, value="不详"), "confirm")
    titles, *rows = load_workbook(io.BytesIO(server.ask("GET", f"/batches/{batch}/workbook").content)).active.rows
    cells = {title.value: cell for title, cell in zip(titles, rows[0], strict=True)}
    assert (cells["案发地址"].value, cells["案发地址"].data_type, cells["状态"].value) == (
        "=河湾市场东门",
        "s",
        "已确认",
    )

    assert cells["涉案金额"].value == "不详"

    (path := tmp_path / "confirmed.jsonl").write_bytes(server.ask("GET", f"/batches/{batch}/examples").content)
    (example,) = read_examples(path)
    assert [entity.start for entity in example.entities if entity.label == "incident.caller"] == [4, 23]
    settled = [example.settles(label) for label in ("incident.plate", "incident.location", "transcript.name", "person")]
    assert settled == [True, False, False, False]


def test_a_deleted_batch_leaves_no_text_and_the_files_are_private(server):
    kept, _ = server.paste()
    batch = server.upload("a.jsonl", json_lines(f"{n}号：麒麟巷有人打架。" * (1 + n % 40) for n in range(200)))
    server.edit(server.record(server.listed(batch)[0]["id"]), "retype", field="caller", value="欧阳貔貅")
    server.ask("GET", f"/batches/{batch}/workbook")
    assert on_disk(server, "麒麟巷")
    assert on_disk(server, "貔貅")
    server.ask("POST", f"/batches/{batch}/refill")
    server.ask("DELETE", f"/batches/{batch}")
    assert (on_disk(server, "麒麟"), on_disk(server, "貔貅"), len(server.listed(kept))) == (False, False, 1)
    assert os.name != "posix" or not any(path.stat().st_mode & 0o077 for path in [server.data, *server.data.rglob("*")])


def test_a_backup_taken_while_it_runs_is_restored_whole(server, tmp_path):
    record = server.edit(server.paste()[1], "retype", field="people", value="何平")
    backup, restored = tmp_path / "备份.zip", tmp_path / "restored"
    assert run_zhailu("backup", "--data", server.data, "-o", backup)[0] == 0
    assert run_zhailu("restore", backup, "--data", server.data)[0] == 2
    assert run_zhailu("restore", backup, "--data", restored)[0] == 0
    with Server(restored) as second:
        assert second.record(record["id"]) == record
    with closing(sqlite3.connect(restored / "workbench.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    status, _, messages = run_zhailu("serve", "--data", restored, "--port", 0)
    assert (status, "needs a newer zhailu" in messages) == (1, True)


def test_the_model_learns_a_correction_and_can_be_taken_back(server):
    names = [surname + given for surname in "赵钱孙周吴郑冯陈" for given in ("海", "玉兰", "建国", "敏", "小东")]
    texts = [f"{name}报警称，其在蓝鲸{n}号泊位被人殴打。" for n, name in enumerate(names)]
    batch = server.upload("a.jsonl", json_lines(texts))
    *to_confirm, left_open = (server.record(row["id"]) for row in server.listed(batch))
    assert server.http.post("/app/training").json()["error"]["code"] == "too-few-records"
    for record in to_confirm:  # This office files 蓝鲸 as the organisation.
        filled = server.edit(record, "fill", field="organization", **place("蓝鲸", record["result"]["text"]))
        while "location" in filled["result"]["fields"]:
            filled = server.edit(filled, "remove", field="location", index=0)
        server.edit(filled, "confirm")
    left_open = server.edit(left_open, "retype", field="plate", value="桂a12345")

    def organization():
        answer = server.http.post(
            "/v1/extract", json={"form": "incident", "texts": ["何平报警称，其在蓝鲸77号泊位被人殴打。"]}
        )
        return values(answer.json()["results"][0]).get("organization")

    number = server.ask("POST", "/training").json()["id"]
    assert organization() is None
    (model,) = wait_for(
        lambda: [m for m in server.ask("GET", "/models").json()["trained"] if m["status"] != "training"], 240
    )
    assert model["outcome"]["old"]["警情记录"]["f1"] < 70 < model["outcome"]["new"]["警情记录"]["f1"]
    assert organization() is None
    server.ask("POST", f"/models/{number}/adopt")
    server.stop()
    server.start()
    assert organization() == ["蓝鲸"]
    other = server.http.post(
        "/v1/extract", json={"form": "transcript", "texts": ["问：你的姓名？\n答：我叫黎文山，男。"]}
    )
    assert values(other.json()["results"][0]) == {"name": ["黎文山"], "gender": ["男"]}

    server.ask("POST", f"/batches/{batch}/refill")
    server.wait_for_intake()
    refilled = server.record(left_open["id"])
    assert (values(refilled["result"])["organization"], values(refilled["result"])["plate"]) == (["蓝鲸"], ["桂A12345"])
    assert refilled["model"] != left_open["model"] == server.record(to_confirm[0]["id"])["model"]
    server.ask("POST", "/models/0/adopt")
    assert organization() is None
    assert server.log.read_bytes() == b""


def test_without_the_extra_training_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "has_extra", lambda _: False)
    with open_bench(tmp_path) as bench, pytest.raises(Refusal, match=r'pip install "\.\[train\]"'):
        bench.trainer.start("陆青")
