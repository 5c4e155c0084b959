"""Outputs, and jobs that are cut short."""

import csv
import subprocess
import sys
from html.parser import HTMLParser

import openpyxl
import pytest
from conftest import read_lines, write_lines

from zhailu import ZhailuError
from zhailu.files import workbook
from zhailu.files.columns import Columns
from zhailu.files.inputs import find_sources
from zhailu.jobs import run_job

TEXT = "报警人张伟（电话0771-5550100）称其在河湾市场门口被骗3000元。"
HOSTILE = ['=HYPERLINK("a","b")', "+1+1", "@SUM(1)", "<r>a&</r>", "<script>alert(1)</script>", "a\x07b"]


@pytest.fixture
def run(extractor, tmp_path):
    def run(records, output, form="incident", **options):
        sources = find_sources([write_lines(tmp_path / "in.jsonl", records)])
        run_job(extractor, extractor.forms[form], sources, Columns(), tmp_path / output, **options)
        return tmp_path / output

    return run


def rows_of(sheet):
    titles, *rows = sheet.iter_rows()
    return [{title.value: cell for title, cell in zip(titles, row, strict=True)} for row in rows]


def test_the_workbook(run):
    records = [
        {"text": TEXT, "报警人": "原有", "证件": "451481190103071237"},
        {"text": TEXT.replace("0771-5550100", "1380013800")},
        {},
    ]
    results, failures = openpyxl.load_workbook(run(records, "out.xlsx"))
    good, doubtful, failed = rows_of(results)
    assert list(good)[:6] == ["报警人", "证件", "记录编号", "原文", "报警人（摘录）", "联系电话"]
    assert [good[title].value for title in ("证件", "联系电话", "涉案金额")] == [
        "451481190103071237",
        "07715550100",
        3000,
    ]
    assert (good["联系电话"].fill.fill_type, doubtful["联系电话"].fill.fill_type) == (None, "solid")
    assert (doubtful["状态"].value, failed["状态"].value) == ("需复核", "失败")
    assert (results.freeze_panes, results.auto_filter.ref) == ("A2", "A1:P4")
    assert "line 3" in rows_of(failures)[0]["详情"].value


def test_text_stays_text_in_every_output(run):
    records = [{"text": text, text: text} for text in HOSTILE]
    cells = [
        row["原文"] for row in rows_of(openpyxl.load_workbook(run([{"text": t} for t in HOSTILE], "out.xlsx")).active)
    ]
    assert [(cell.data_type, cell.value) for cell in cells[:-1]] == [("s", text) for text in HOSTILE[:-1]]

    with run([*records, {"text": TEXT}], "out.csv").open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert "07715550100\t" in cells

    tags, page = [], HTMLParser()
    page.handle_starttag = lambda tag, _: tags.append(tag)
    page.feed(html := run([*records, {"id": "<img>", "text": "😀" + TEXT}], "out.html").read_text(encoding="utf-8"))
    assert {"script", "img", "r", "link"}.isdisjoint(tags)
    assert 'title="报警人">张伟</mark>' in html


def test_excels_limits_are_never_met_in_silence(run, monkeypatch):
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 3)
    first, _, second = openpyxl.load_workbook(run([{"text": "😀" * 17000}, {"text": "乙"}, {"text": "丙"}], "out.xlsx"))
    long = rows_of(first)[0]
    assert len(long["原文"].value.encode("utf-16-le")) <= 2 * 32767
    assert "上限" in long["原文"].value
    assert "上限" in long["提示"].value
    assert [row["原文"].value for row in rows_of(second)] == ["丙"]


def interrupt(tally):
    if tally.records == 3:
        raise KeyboardInterrupt


def test_a_killed_job_resumes_with_no_row_lost_or_doubled(run, extractor, tmp_path, monkeypatch):
    records = [{"id": n // 2, "text": f"{TEXT}{n}"} for n in range(300)]
    whole = read_lines(run(records, "whole.jsonl"))
    program = (
        "import os, sys, pathlib, zhailu\n"
        "from zhailu import jobs\n"
        "from zhailu.files.inputs import find_sources\n"
        "e = zhailu.load()\n"
        "jobs.run_job(e, e.forms['incident'], find_sources([sys.argv[1]]), jobs.Columns(), pathlib.Path(sys.argv[2]),"
        " report=lambda tally: tally.records == 200 and os._exit(9))"
    )
    output = tmp_path / "out.jsonl"
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "in.jsonl", output], check=False).returncode == 9
    assert not output.exists()
    with (tmp_path / ".out.jsonl.partial" / "results.jsonl").open("ab") as journal:
        journal.write(b'{"id": 1, "sour')

    counts = []
    assert read_lines(run(records, "out.jsonl", report=lambda tally: counts.append(tally.records))) == whole
    assert 150 < counts[0] <= 201
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl", "whole.jsonl"]


@pytest.mark.parametrize(("last", "form", "changed"), [("乙", "incident", "input"), ("甲", "transcript", "form")])
def test_a_changed_job_is_not_resumed(run, tmp_path, last, form, changed):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        run([TEXT] * 4 + ["甲"], "out.csv", report=interrupt)
    with pytest.raises(ZhailuError, match=f"another {changed}; add --restart"):
        run([TEXT] * 4 + [last], "out.csv", form)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert len(run([TEXT] * 4 + [last], "out.csv", form, restart=True).read_bytes().split(b"\r\n")) == 7


def test_two_jobs_cannot_share_an_output(run):
    with pytest.raises(ZhailuError, match="another job"):
        run([TEXT], "out.csv", report=lambda _: run([TEXT], "out.csv"))


def test_no_input_is_replaced_and_a_job_that_reads_nothing_keeps_the_earlier_output(run):
    with pytest.raises(ZhailuError, match="is also an input"):
        run([TEXT], "in.jsonl")
    earlier = run([TEXT], "out.jsonl").read_bytes()
    assert run([{}], "out.jsonl").read_bytes() == earlier
