import csv
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlwt
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from zhailu.files import inputs
from zhailu.files.columns import Columns
from zhailu.files.inputs import find_sources, read_sources

FIRST = '报警人张伟称，其电动车在河湾市场门口被盗,车上有"工具箱";\n损失约两千元。'
SECOND = "韦𬀩兰报称楼上邻居深夜装修，噪声很大，影响家人休息。"
TABLE = [["序号", "地址", "简要案情"], ["1", "河湾市场", FIRST], ["2", "东门小区", SECOND]]
OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


def read(path, *columns, report_time=None):
    return list(read_sources(find_sources([path]), Columns(columns, report_time)))


def texts(path, *columns):
    return [record.error.code if record.error else record.text for record in read(path, *columns)]


def save_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def save_xlsx(path, merged=(), **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    workbook.save(path)
    return path


def save_docx(path, body):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", '<Rs><R Type="x/officeDocument" Target="word/document.xml"/></Rs>')
        archive.writestr("word/document.xml", f'<document xmlns="urn:w"><body>{body}</body></document>')
    return path


def save_pdf(path, *pages, **options):
    """A page is a list of (x, y, text) and (x, y, width, height, None), or None for a scan."""
    from PIL import Image

    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(path), **options)
    for page in pages:
        canvas.setFont("STSong-Light", 12)
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 590, 840)
        for *place, text in page or [(280, 20, "第2页")]:
            canvas.rect(*place) if text is None else canvas.drawString(*place, text)
        canvas.showPage()
    canvas.save()
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_delimited_text(tmp_path, encoding, separator):
    rows = [["三月警情汇总表"], ["单位：河湾所", "", "共2条"], [], *TABLE[:2], ["", "", ""], TABLE[0], TABLE[2]]
    first, second = read(save_csv(tmp_path / "三月.csv", rows, encoding, delimiter=separator))
    assert (first.text, second.text, first.id) == (FIRST, SECOND, "1")
    assert second.columns == dict(zip(TABLE[0], TABLE[2], strict=True))
    assert second.source.endswith("三月.csv#8")


@pytest.mark.parametrize("rows", [TABLE[1:], [[FIRST], [SECOND]], [["记录"], [FIRST], [SECOND]]])
def test_a_table_without_a_header_or_of_one_column_loses_no_row(tmp_path, rows):
    assert texts(save_csv(tmp_path / "a.csv", rows)) == [FIRST, SECOND]


def test_two_narrative_columns_are_asked_about_and_can_be_joined(tmp_path):
    path = save_csv(tmp_path / "a.csv", [["报警内容", "处警情况"], [FIRST, SECOND]])
    assert "--column; the columns are 报警内容, 处警情况" in read(path)[0].error.message
    assert texts(path, "报警内容", "处警情况") == [f"报警内容：{FIRST}\n处警情况：{SECOND}"]
    assert texts(path, "案情") == ["column-not-found"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["序号", "警情内容", "处置情况"], [1, "有人打架", SECOND]], ["column-needed"]),
        ([["序号", "警情内容", "处置情况"], [1, SECOND, "已调解"]], [SECOND]),
        ([["序号", "类别", "警情内容"], [1, "纠纷", "有人打架"]], ["有人打架"]),
        (
            [
                ["填报单位：一所", "填报日期", "2024-03-05"],
                ["序号", "单位（多个，用顿号）", "案情"],
                [1, "一所", SECOND],
            ],
            [SECOND],
        ),
        ([["序号", "报警人", "", "警情内容"], ["", "姓名", "电话", ""], [1, "张伟", "", SECOND]], [SECOND]),
        ([["有人打架"], [SECOND]], ["有人打架", SECOND]),
        ([["案情", "提示", "状态", "出错可能", "来源"], [SECOND, "", "", 0.1, "a"]], ["own-output"]),
    ],
)
def test_the_header_and_narrative_are_found_or_asked_for(tmp_path, rows, expected):
    assert texts(save_csv(tmp_path / "a.csv", rows)) == expected


def test_big5(tmp_path):
    (path := tmp_path / "a.txt").write_bytes("報警人張偉稱其電動車在市場門口被盜".encode("big5"))
    assert texts(path) == ["報警人張偉稱其電動車在市場門口被盜"]


def test_merged_text_and_hidden_sheets_double_nothing(tmp_path):
    path = save_xlsx(
        tmp_path / "a.xlsx",
        ["A2:A3"],
        表=[["案情", "当事人"], [FIRST, "张伟"], [None, "韦兰"]],
        选项=[["盗窃"], ["诈骗"]],
        备份=TABLE,
    )
    workbook = openpyxl.load_workbook(path)
    workbook["选项"].sheet_state = workbook["备份"].sheet_state = "hidden"
    workbook.save(path)
    assert texts(path) == [FIRST, "", "hidden-sheet"]
    assert read(path)[1].notes[0].code == "same-as-above"


def test_a_broken_row_fails_alone(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'序号,案情\n1,甲,乙\n2,{SECOND}\n3,"没有收尾\n', encoding="utf-8")
    assert texts(path) == ["ragged-row", SECOND, "broken-csv"]


def test_a_workbook_with_titles_merged_cells_and_several_sheets(tmp_path):
    rows = [[None, "三月警情"], [], [None, "单位", "报警人", None, "简要案情"], [None, None, "姓名", "电话"]]
    rows += [[None, "河湾所", "张伟", 13800138000, FIRST], [], [None, None, "韦兰", None, SECOND]]
    path = save_xlsx(tmp_path / "a.xlsx", ["B1:E1", "B3:B4", "C3:D3", "E3:E4", "B5:B7"], 三月=rows, 四月=rows)
    records = read(path)
    assert [record.source.partition("#")[2] for record in records] == ["三月!5", "三月!7", "四月!5", "四月!7"]
    assert records[0].columns == {"单位": "河湾所", "姓名": "张伟", "电话": "13800138000", "简要案情": FIRST}
    assert records[1].columns["单位"] == "河湾所"


def test_a_cover_sheet_gives_no_records(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", 说明=[["Exported 2024"]], 封面=[["三月汇总"], ["制表：李明"]], 表=TABLE)
    assert texts(path) == ["column-needed", FIRST, SECOND]


def test_an_old_workbook_under_any_extension(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("表")
    for r, row in enumerate(TABLE):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    for name in ("a.xls", "b.xlsx"):
        workbook.save(tmp_path / name)
        assert texts(tmp_path / name) == [FIRST, SECOND]


def test_ids_that_excel_damaged_are_flagged(tmp_path):
    rows = [["身份证号", "案情"], [452132190103076123, FIRST], ["4.52132E+17", FIRST], ["452132190103076000", FIRST]]
    records = read(save_xlsx(tmp_path / "a.xlsx", 表=[*rows, ["451481190103071237", FIRST]]))
    assert [[note.code for note in r.notes] for r in records] == [["number-damaged"]] * 2 + [["id-maybe-damaged"], []]
    assert not records[0].columns["身份证号"].isdigit()


def test_a_report_time_column(tmp_path):
    path = save_xlsx(
        tmp_path / "a.xlsx", 表=[["接警时间", "案情"], [datetime(2024, 3, 1, 8, 5), FIRST], ["不详", FIRST]]
    )
    dated, undated = read(path, report_time="接警时间")
    assert (dated.reported_at, undated.reported_at) == (datetime(2024, 3, 1, 8, 5), None)
    assert undated.notes[0].code == "report-time-unreadable"


def test_word_text_in_reading_order(tmp_path):
    def run(text):
        return f"<r><t>{text}</t></r>"

    box = f"<txbxContent><p>{run('框内')}</p></txbxContent>"
    body = (
        f"<p><pPr><tabs><tab/></tabs></pPr>{run('姓名')}<r><tab/></r><del>{run('张三')}</del><ins>{run('李四')}</ins></p>"
        f"<tbl><tr><tc><p>{run('性别')}</p></tc><tc><p><sdt><sdtContent>{run('男')}</sdtContent></sdt></p></tc></tr></tbl>"
        f"<p><sdt><sdtPr><showingPlcHdr/></sdtPr>{run('单击此处')}</sdt><r><rPr><vanish/></rPr><t>隐藏</t></r>{run('见')}"
        f"<r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r></p>"
    )
    assert texts(save_docx(tmp_path / "a.docx", body)) == ["姓名\t李四\n性别\t男\n见\n框内"]


def test_a_pdf_is_read_by_position_and_a_wrapped_name_is_whole(tmp_path):
    line = "答：" + "无" * 35 + "我叫黎"
    labels, filled_in = [(50, 800, "姓名"), (200, 800, "性别")], [(90, 801, "张伟"), (240, 801, "男")]
    path = save_pdf(
        tmp_path / "a.pdf", [*labels, (50, 780, line), (50, 760, "氏秋。"), *filled_in], [(50, 800, "问：对吗")]
    )
    assert texts(path) == [f"姓名 张伟 性别 男\n{line}氏秋。\n问：对吗"]


def test_a_pdfs_page_number_and_running_title_do_not_break_a_value(tmp_path):
    line = "答：" + "无" * 33 + "1380013"
    first, second = [(250, 820, "笔录"), (50, 780, line), (290, 20, "1")], [(250, 820, "笔录"), (50, 780, "8000。")]
    assert texts(save_pdf(tmp_path / "a.pdf", first, second)) == [f"笔录\n{line}8000。"]


def test_a_latin_name_that_wraps_in_a_pdf_keeps_its_space(tmp_path):
    lines = [(50, 800, "无" * 40), (50, 780, "无" * 35 + "LE VAN"), (50, 760, "THANH。")]
    assert texts(save_pdf(tmp_path / "a.pdf", lines))[0].endswith("无LE VAN THANH。")


def test_a_pdf_table_is_read_cell_by_cell(tmp_path):
    cells = [(50, 760, 60, 40, None), (110, 760, 84, 40, None), (194, 760, 120, 40, None)]
    words = [
        (54, 776, "住址"),
        (114, 784, "东兴市江平镇"),
        (114, 768, "巫头村12号"),
        (198, 776, "电话"),
        (50, 730, "问：对吗"),
    ]
    assert texts(save_pdf(tmp_path / "a.pdf", cells + words)) == ["住址\t东兴市江平镇巫头村12号\t电话\n问：对吗"]


def test_words_older_form_fields(tmp_path):
    choices = '<listEntry val="男"/><listEntry val="女"/>'
    body = f'<p><ddList><result val="1"/>{choices}</ddList><checkBox><checked/></checkBox></p>'
    assert texts(save_docx(tmp_path / "a.docx", body)) == ["女☑"]


def test_several_interviews_are_flagged_and_only_the_first_fills_the_form(tmp_path, extractor):
    interview = "询问笔录\n时间：2024年3月5日\n被询问人：{0}，{1}，1990年生。\n问：对吗？\n答：对。\n被询问人：{0}\n"
    (path := tmp_path / "a.txt").write_text(
        interview.format("张伟", "男")
        + "询问笔录 第2页\n答：具体时间记不清了\n以上询问笔录我已看过\n签名：张伟 时间：3月5日",
        encoding="utf-8",
    )
    assert not read(path)[0].notes
    path.write_text(interview.format("张伟", "男") + interview.format("韦小岚", "女"), encoding="utf-8")
    result = extractor.extract(read(path)[0], form="transcript")
    assert ([note.code for note in result.notes], result.needs_review) == (["several-interviews"], True)
    assert [value.value for value in result.fields["name"]] == ["张伟"]


@pytest.mark.parametrize(
    ("name", "make", "code"),
    [
        ("a.pdf", lambda path: save_pdf(path, [(50, 800, "第一页")], None), "scanned"),
        ("a.pdf", lambda path: save_pdf(path, [(50, 800, "第一页")], encrypt="secret"), "file-password"),
        ("a.docx", lambda path: save_docx(path, "<p><r><drawing><blip/></drawing></r></p>"), "scanned"),
        ("a.docx", lambda path: save_docx(path, "<p/>"), "no-records"),
        ("a.docx", lambda path: save_docx(path, "<p>"), "file-damaged"),
        ("a.docx", lambda path: save_docx(path, " " * 100_000_001), "file-too-large"),
        *((name, OLE + "EncryptedPackage".encode("utf-16-le"), "file-password") for name in ("a.docx", "a.xlsx")),
        *((name, OLE, "old-format") for name in ("a.doc", "a.wps", "a.docx")),
        *((name, b"PK\x03\x04 cut short", "file-damaged") for name in ("a.docx", "a.xlsx", "a.xls", "a.pdf")),
        *((name, bytes(range(256)), "not-text") for name in ("a.txt", "a.csv", "a.json")),
        ("a.csv", b"", "no-records"),
        ("a.jpg", b"", "scanned"),
        ("a.zip", b"", "unknown-format"),
        ("a.json", b"[" * 100_000, "broken-json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_never_passes_as_empty(tmp_path, name, make, code):
    make(tmp_path / name) if callable(make) else (tmp_path / name).write_bytes(make)
    (record,) = read(tmp_path / name)
    assert record.error.code == code
    assert name in record.error.message


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_FILE_BYTES", 3)
    (tmp_path / "a.txt").write_bytes(b"abc")
    (tmp_path / "b.txt").write_bytes(b"abcd")
    assert texts(tmp_path) == ["abc", "file-too-large"]


@pytest.mark.parametrize("wrap", [lambda items: items, lambda items: {"total": 2, "data": items}])
def test_json(tmp_path, wrap):
    (path := tmp_path / "a.json").write_text(json.dumps(wrap([{"id": 7, "text": FIRST, "所": "河湾"}, SECOND])))
    first, second = read(path)
    assert (first.id, first.text, first.columns, second.text) == (7, FIRST, {"所": "河湾"}, SECOND)


def test_json_lines_fail_one_at_a_time(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(
        b'{"text": "a\\ud83d"}\r\n\r\n{"text"\n{"body": "b"}\n"\xff\xff"\n{"text": ""}'
    )
    assert texts(path) == ["a\ufffd", "broken-json", "no-text", "not-text", ""]


def test_standard_input_is_text_or_json_lines():
    for content in (SECOND, json.dumps({"text": SECOND})):
        source = inputs.Source.of_pipe(io.BytesIO(content.encode("gb18030")))
        assert [record.text for record in read_sources([source], Columns())] == [SECOND]


def test_folders_and_globs(tmp_path):
    (tmp_path / "三月[1]").mkdir()
    for name in ("三月[1]/乙.txt", "三月[1]/~$乙.docx", "三月[1]/Thumbs.db", "甲.TXT"):
        (tmp_path / name).write_text(name, encoding="utf-8")
    assert texts(tmp_path) == ["三月[1]/乙.txt", "甲.TXT"]
    assert texts(tmp_path / "**" / "乙.*") == texts(tmp_path / "三月[1]") == ["三月[1]/乙.txt"]
    assert texts(tmp_path / "*.pdf") == ["file-not-found"]
