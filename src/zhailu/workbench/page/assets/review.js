// Checking a batch, record by record.
import { el, fill, percent, toast } from "./elements.js";
import { FIELD_KEYS, formTable } from "./form.js";
import { Queue } from "./queue.js";
import { ask } from "./server.js";
import { markedSource, selectedPlace } from "./source.js";

const FAILURES = -1;

export async function showReview(view, { signal, parts: [batch, first] }) {
  const desk = el("div.desk");
  const edited = [];
  let record = null;
  let source = null;
  let lastStep = Promise.resolve();
  let failures = 0;
  let released = Promise.resolve();

  /** Steps run one after another, however quickly keys are pressed. One that fails cancels those waiting behind it. */
  function inTurn(step) {
    const failuresBefore = failures;
    const turn = lastStep.then(() => failures === failuresBefore && step());
    lastStep = turn.catch(() => (failures += 1));
    return turn.then(() => {});
  }

  /** A key meant for the record on screen never falls on one that the clerk has not seen. */
  function onRecord(step) {
    const meant = record?.id;
    return inTurn(() => meant && record?.id === meant && step());
  }

  const queue = new Queue(batch, {
    onOpen: (id) => inTurn(() => open(id)),
    onTurn: (status, offset) => inTurn(() => queue.turn(status, offset).then(() => open(queue.free()?.id))),
  });

  async function open(id) {
    show(id && queue.status !== "failed" ? await ask("GET", `/app/records/${id}`) : null);
  }

  async function edit(change, target = record) {
    try {
      return await ask("POST", `/app/records/${target.id}/edits`, { version: target.version, ...change });
    } catch (error) {
      if (error.code === "changed-meanwhile") {
        edited.length = 0;
        await queue.load().then(() => open(target.id));
      }
      throw error;
    }
  }

  async function change(action, details) {
    const after = await edit({ action, ...details });
    edited.push(after);
    if (after.status !== record.status) await queue.load();
    await released; // The press that ended some typing must still find its button.
    show(after);
  }

  const confirmAndGoOn = () => onRecord(async () => {
    if (record.status === "confirmed") return open((await queue.neighbour(1))?.id ?? record.id);
    const index = Math.max(queue.indexOf(record.id), 0);
    edited.push(await edit({ action: "confirm" }));
    await queue.load();
    await open(queue.status === "open" ? queue.free(index)?.id : record.id);
  });

  /** This clerk's last step, even if it was on the record before; otherwise the last one on this record. */
  const undo = () => inTurn(async () => {
    const target = edited.at(-1) ?? record;
    if (!target) return;
    const after = await edit({ action: "undo" }, target);
    edited.pop();
    edited.forEach((earlier, n) => earlier.id === after.id && (edited[n] = after));
    if (queue.status === "failed") queue.status = after.status;
    await queue.load();
    show(after);
    toast(after.history[0].summary);
  });

  const move = (step) => inTurn(async () => {
    const row = await queue.neighbour(step);
    if (row) await open(row.id);
  });

  const editing = {
    fill(field, place = selectedPlace(source)) {
      if (!place) return toast(`请先在原文里选中${field.column}`);
      return onRecord(() => change("fill", { field: field.name, start: place.start, end: place.end }));
    },
    retype: (field, value, index) => onRecord(() => change("retype", { field: field.name, value, index })),
    remove(field, index) {
      const meant = record; // After another edit, the same index may be another value.
      return onRecord(() => record === meant && change("remove", { field: field.name, index }));
    },
  };

  function show(next) {
    if (signal.aborted) return;
    const scrolled = next?.id === record?.id ? source?.scrollTop : 0;
    record = next;
    queue.current = record?.id;
    queue.draw();
    history.replaceState(null, "", `#review/${batch}${record ? `/${record.id}` : ""}`);
    if (!record) return fill(desk, queue.status === "failed" ? failureList(queue.rows) : nothingLeft(queue));
    const { result, form, doubtful, corrected } = record;
    source = markedSource(result, form);
    fill(desk,
      el("section.card.reading",
        el("div.bar", el("h2", result.id ?? "原文"), el("span.quiet", result.source)), source,
        el("p.keys", "选中文字后按", el("kbd", "数字键"), "填入该栏", el("kbd", "Enter"), "确认", el("kbd", "Ctrl+Z"), "撤销", el("kbd", "↑"), el("kbd", "↓"), "换一条")),
      el("section.card.filling",
        el("div.bar", el("h2", form.title), record.status === "confirmed" ? el("span.tag.good", "已确认")
          : el(`span.tag.${result.needs_review ? "warn" : ""}`, `出错可能 ${percent(result.doubt)}`)),
        formTable(result, form, source, { ...editing, doubtful, corrected }),
        el("div.buttons", el("button", { onclick: undo }, "撤销"),
          el("button.primary", { onclick: confirmAndGoOn }, record.status === "confirmed" ? "下一条" : "确认，下一条")),
        el("details", el("summary", `修改记录（${record.history.length}）`),
          el("ol.history", record.history.map((step) => el("li", el("span.quiet", `${step.made.slice(5, 16)} ${step.clerk} `), step.summary))),
          el("p.quiet", `由模型 ${record.model} 摘录`))));
    source.scrollTop = scrolled;
  }

  addEventListener("keydown", (event) => {
    if (event.target.closest("input, dialog") || event.altKey || event.isComposing) return;
    const withControl = event.ctrlKey || event.metaKey;
    const field = record?.form.fields[FIELD_KEYS.indexOf(event.code.replace(/^(Digit|Numpad|Key)/, ""))];
    const commands = withControl ? { z: undo } : { enter: confirmAndGoOn, arrowdown: () => move(1), arrowup: () => move(-1) };
    const command = commands[event.key.toLowerCase()] ?? (!withControl && field && (() => editing.fill(field)));
    const isOnControl = event.key === "Enter" && event.target.matches(":is(a, button, summary):focus-visible");
    if (!command || isOnControl) return;
    event.preventDefault();
    if (!event.repeat || event.key.startsWith("Arrow")) command(); // A key held down must not confirm a whole batch.
  }, { signal });
  view.onpointerdown = () => {
    released = new Promise((resolve) => {
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(resolve), { once: true });
    });
  };
  // The second half of a double click would fall on the next record, or on the next value.
  view.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".filling button") && event.stopPropagation(), true);
  // A click leaves no button in focus for Enter to press again.
  view.onclick = (event) => event.detail && event.target.closest("button, summary")?.blur();
  document.activeElement.blur();

  fill(view, queue.node, desk);
  await inTurn(async () => {
    await queue.turn(first === FAILURES ? "failed" : "open", 0);
    await open(first > 0 ? first : queue.free()?.id);
  });
}

function failureList(rows) {
  return el("section.card.whole", el("h2", rows.length ? "这些没有读出来" : "没有失败的记录"),
    el("table.failures", rows.map((row) => el("tr", el("td", row.source), el("td", row.way_out, el("div.quiet", row.cause))))));
}

function nothingLeft({ status, batch }) {
  const words = status === "confirmed" ? "还没有确认过的记录" : batch.files_waiting ? "还在摘录，请稍后再来" : "这一批已经核对完了";
  return el("section.card.whole.done", el("h2", words), el("a.button.primary", { href: "#batches" }, "回到批次，导出结果"));
}
