// Dropping files, and choosing their form and columns.
import { action, el, fill, formChoice, toast } from "./elements.js";
import { ask } from "./server.js";

const TABLE = /\.(xlsx|xlsm|xls|csv|tsv)$/i;
const MOST_BYTES = 200_000_000;

export function uploadCard(forms, onSent) {
  const choices = el("div");
  const picker = el("input", { type: "file", multiple: true, onchange: () => choose([...picker.files]) });
  const zone = el("label.drop", {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    async ondrop(event) {
      zone.classList.remove("over");
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
      await choose((await Promise.all(found)).flat());
    },
  }, picker, el("b", "把文件或文件夹拖到这里，或点击选择"), el("span.quiet", "Excel、CSV 每行一条；Word、PDF、TXT 每个文件一条"));

  async function choose(given) {
    picker.value = "";
    const files = given.filter((file) => !/(^|\/)(~\$|\.|thumbs\.db$|desktop\.ini$)/i.test(file.name));
    const large = files.find((file) => file.size > MOST_BYTES);
    if (large) throw new Error(`${large.name} 超过 200 MB，请拆分`);
    if (!files.length) return;
    fill(choices, el("p.quiet", "正在查看文件……"));
    const uploads = [];
    for (const file of files) {
      const found = TABLE.test(file.name) && await ask("POST", `/app/columns?${new URLSearchParams({ name: file.name })}`, file);
      uploads.push({ file, columns: found?.titles?.length ? columnChoice(found) : null });
    }
    const form = formChoice(forms);
    const title = files[0].name.replace(/\.\w+$/, "") + (files.length > 1 ? ` 等 ${files.length} 个文件` : "");
    const name = el("input", { value: title, maxLength: 300, ariaLabel: "批次名称" });
    const sent = el("progress", { max: files.length, value: 0, hidden: true });
    let batch;

    async function send() {
      const unchosen = uploads.find(({ columns }) => columns && !columns.text().length);
      if (unchosen) throw new Error(`请勾选 ${unchosen.file.name} 的正文列`);
      sent.hidden = false;
      batch ??= await ask("POST", "/app/batches", { name: name.value.trim() || title, form: form.value });
      for (const { file, columns } of uploads.slice(sent.value)) { // A second try goes on where the first stopped.
        if (!choices.contains(sent)) return onSent(); // It was cancelled.
        const query = new URLSearchParams([["name", file.name], ...(columns?.query() ?? [])]);
        await ask("POST", `/app/batches/${batch.id}/files?${query}`, file);
        sent.value += 1;
      }
      fill(choices);
      toast("已导入，正在摘录");
      await onSent();
    }

    fill(choices,
      el("div.settings", el("label", "批次名称 ", name), el("label", "表单 ", form)),
      uploads.filter(({ columns }) => columns).map(({ file, columns }) => el("fieldset", el("legend", file.name), columns.nodes)),
      el("div.buttons", sent, el("button", { onclick: () => fill(choices) }, "取消"), action("button.primary", `开始摘录 ${files.length} 个文件`, send)));
  }

  return el("section.card", zone, choices);
}

function columnChoice({ titles, text: guess }) {
  const boxes = titles.map((title) => el("input", { type: "checkbox", value: title, checked: title === guess }));
  const time = el("select", el("option", { value: "" }, "不用"), titles.map((title) => el("option", { value: title }, title)));
  const text = () => boxes.filter((box) => box.checked).map((box) => box.value);
  return {
    text,
    // The guess is left to the server, which makes it for each sheet.
    query: () => [
      ...(text().length === 1 && text()[0] === guess ? [] : text().map((title) => ["column", title])),
      ...(time.value ? [["report_time", time.value]] : []),
    ],
    nodes: [
      el("div.settings", "正文列", boxes.map((box) => el("label", box, box.value))),
      el("div.settings", el("label", "接警时间列 ", time), el("span.quiet", "用来推算“昨晚”是哪一天")),
    ],
  };
}

async function filesIn(entry) {
  if (entry.isFile) { // Named by its path, since two folders may each hold a 笔录.docx.
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    for (const inner of some) files.push(...await filesIn(inner));
  }
  return files;
}
