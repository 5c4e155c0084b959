// Every batch, with how far it is and what can be done with it.
import { action, count, dialog, el, fill, repeat, toast } from "./elements.js";
import { ask, download } from "./server.js";
import { uploadCard } from "./upload.js";

export function showBatches(view, { forms, signal }) {
  const list = el("div");
  const shown = new Map();

  async function refresh() {
    const batches = await ask("GET", "/app/batches");
    // A card that has not changed stays, so that no click on it is lost.
    const cards = batches.map((batch) => {
      if (shown.get(batch.id)?.state !== JSON.stringify(batch)) {
        shown.set(batch.id, { state: JSON.stringify(batch), card: batchCard(batch, refresh) });
      }
      return shown.get(batch.id).card;
    });
    if (cards.length !== list.children.length) fill(list, cards);
    cards.forEach((card, n) => card !== list.children[n] && list.children[n].replaceWith(card));
  }

  fill(view, uploadCard(forms, refresh), list);
  return repeat(refresh, signal);
}

function batchCard(batch, refresh) {
  const path = `/app/batches/${batch.id}`;
  const read = batch.open + batch.confirmed;
  const busy = batch.files_waiting ? `正在摘录：已读 ${count(read)} 条，还有 ${batch.files_waiting} 个文件`
    : batch.refilling ? "正在重新摘录" : null;

  async function refill() {
    const text = "用现在的模型重新摘录还没确认的记录。已确认的记录和改过的栏目保持不变。";
    if (await dialog({ title: "重新摘录？", text })) await ask("POST", `${path}/refill`).then(refresh);
  }

  async function remove() {
    const text = `“${batch.name}”的 ${count(read)} 条记录和全部修改将从磁盘上清除，不能恢复。已导出的文件、备份和用它训练过的模型不在此列。`;
    if (!await dialog({ title: "删除这个批次？", text, accept: "删除", danger: true })) return;
    await ask("DELETE", path);
    toast("已删除");
    await refresh();
  }

  const exportWorkbook = action("button", "导出 Excel", () => download(`${path}/workbook`, `${batch.name}（摘录）.xlsx`));
  const exportExamples = action("button", "导出训练数据", () => download(`${path}/examples`, `${batch.name}（已确认）.jsonl`));
  exportWorkbook.disabled = Boolean(batch.files_waiting);
  exportExamples.disabled = !batch.confirmed;
  return el("section.card.batch",
    el("div.bar", el("h2", batch.name), el("span.quiet", `${batch.form} · ${batch.clerk} · ${batch.created.slice(0, 16)}`)),
    el("progress", busy ? {} : { max: read || 1, value: batch.confirmed }),
    el("div.bar",
      el("div.counts", busy ? el("span", busy) : el("span", `已确认 ${count(batch.confirmed)} / ${count(read)}`),
        batch.doubtful > 0 && el("span.tag.warn", `需复核 ${count(batch.doubtful)}`),
        batch.failed > 0 && el("a.tag.bad", { href: `#review/${batch.id}/-1` }, `失败 ${count(batch.failed)}，查看原因`)),
      el("div.buttons",
        action("button.plain", "删除", remove), action("button.plain", "重新摘录", refill), exportExamples, exportWorkbook,
        el("a.button.primary", { href: `#review/${batch.id}` }, "核对"))));
}
