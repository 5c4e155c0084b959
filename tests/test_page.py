import pytest
from browsing import CHROMIUM, browser_page, select_words, sign_in
from openpyxl import Workbook, load_workbook
from playwright.sync_api import expect
from serving import REPORT

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH, or its path in CHROMIUM")

SCRIPT = "<script>window.broken = 1</script><img src=x onerror='window.broken = 1'>"
HOSTILE = f"😀𬀩{SCRIPT}\n报警人韦𬀩称，其在青石镇顺达汽修厂门口被打，民警陆大海已到场。"


@pytest.fixture
def page(server):
    with browser_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: r.url.startswith((server.address, "blob:", "data:")) or faults.append(r.url))
        sign_in(page, server)
        yield page
        assert faults == []


def field(page, name):
    return page.locator(f"tr[data-field={name}] .words")


def test_upload_correct_restart_export(page, server, tmp_path):
    workbook = Workbook()
    for row in (["编号", "简要案情"], ["a1", HOSTILE], ["a2", REPORT]):
        workbook.active.append(row)
    workbook.save(tmp_path / "三月.xlsx")
    (tmp_path / "旧.doc").write_bytes(b"x")
    page.get_by_role("link", name="导入与核对").click()
    page.locator("input[type=file]").set_input_files([tmp_path / "三月.xlsx", tmp_path / "旧.doc"])
    expect(page.get_by_label("简要案情", exact=True)).to_be_checked()
    page.get_by_role("button", name="开始摘录").click()
    page.get_by_role("link", name="失败 1").click()
    expect(page.locator(".failures")).to_contain_text("是旧格式")

    page.get_by_role("button", name="待核对").click()
    page.locator(".row", has_text="<script>").click()
    expect(page.locator(".source")).to_have_text(HOSTILE)
    select_words(page, "顺达汽修厂")
    page.keyboard.press("4")
    expect(field(page, "organization")).to_have_text(["顺达汽修厂"])
    page.locator("tr[data-field=people]").get_by_role("button", name="陆大海", exact=True).click()
    expect(field(page, "people")).to_have_text(["陆大海"])
    page.keyboard.press("Control+z")
    expect(field(page, "people")).to_have_count(0)
    page.get_by_title("输入涉案金额").click()
    page.keyboard.insert_text("一万五")
    page.keyboard.press("Enter")
    expect(field(page, "amount")).to_have_text(["15000"])
    page.keyboard.press("Enter")
    expect(page.locator(".source")).to_have_text(REPORT)
    page.keyboard.press("Enter")
    expect(page.get_by_text("这一批已经核对完了")).to_be_visible()
    assert page.evaluate("window.broken") is None

    server.stop(kill=True)
    server.start()
    page.goto(f"{server.address}#batches")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="导出 Excel").click()
    download.value.save_as(tmp_path / "out.xlsx")
    titles, first, *_ = load_workbook(tmp_path / "out.xlsx").active.values
    row = dict(zip(titles, first, strict=True))
    assert [row[title] for title in ("涉案机构", "涉案金额", "其他当事人", "状态")] == [
        "顺达汽修厂",
        15000,
        None,
        "已确认",
    ]


def test_a_pasted_record_shows_its_form_and_a_clash_is_told(page, server):
    page.get_by_label("原文").fill(REPORT)
    expect(page.locator("table.form")).to_contain_text("13800138000")
    assert server.ask("GET", "/batches").json() == []
    page.get_by_role("button", name="保存并核对").click()
    expect(field(page, "caller")).to_have_text(["张伟"])
    server.edit(server.record(1), "retype", field="caller", index=0, value="张薇")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("刚被改过")
    expect(field(page, "caller")).to_have_text(["张薇"])
    assert server.record(1)["status"] == "open"


def test_a_double_click_confirms_one_record(page, server):
    batch = server.paste()[0]
    server.paste()
    page.goto(f"{server.address}#review/{batch}")
    page.get_by_role("button", name="确认，下一条").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(200)
    assert len(server.listed(batch, "confirmed")) == 1


def test_the_openapi_page_works_offline(page, server):
    page.goto(f"{server.address}docs")
    page.get_by_text("/v1/extract").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"value": "张伟"')
