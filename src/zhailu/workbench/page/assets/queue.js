// The list of a batch's records beside the one being checked.
import { count, el, fill, percent } from "./elements.js";
import { ask } from "./server.js";

const TABS = { open: "待核对", confirmed: "已确认", failed: "失败" };

export class Queue {
  node = el("aside.card");
  status = "open";
  offset = 0;
  rows = [];
  current = null;

  constructor(batch, { onOpen, onTurn }) {
    Object.assign(this, { batchId: batch, onOpen, onTurn });
  }

  async load() {
    const page = await ask("GET", `/app/batches/${this.batchId}/records?status=${this.status}&offset=${this.offset}`);
    Object.assign(this, { batch: page.batch, rows: page.records, pageSize: page.page_size });
    if (!this.rows.length && this.offset) return this.turn(this.status, 0);
    this.draw();
  }

  turn(status, offset) {
    Object.assign(this, { status, offset });
    return this.load();
  }

  /** The first record from `index` on that no other clerk has open, or failing that any. */
  free(index = 0) {
    const rows = [...this.rows.slice(index), ...this.rows.slice(0, index)];
    return rows.find((row) => !row.clerk || row.clerk === localStorage.clerk) ?? rows[0];
  }

  indexOf(id) {
    return this.rows.findIndex((row) => row.id === id);
  }

  /** The record after or before the current one, on the next page if need be. */
  async neighbour(step) {
    const row = this.rows[this.indexOf(this.current) + step];
    const offset = this.offset + step * this.pageSize;
    if (row || offset < 0 || offset >= this.batch[this.status]) return row;
    await this.turn(this.status, offset);
    return this.rows.at(step > 0 ? 0 : -1);
  }

  draw() {
    const total = this.batch[this.status];
    const pager = (label, offset) =>
      el("button.plain", { disabled: offset < 0 || offset >= total, onclick: () => this.onTurn(this.status, offset) }, label);
    const scrolled = this.node.querySelector(".rows")?.scrollTop ?? 0;
    const rows = el("div.rows", this.status !== "failed" && this.rows.map((row) =>
      el(`button.row.${row.id === this.current ? "current" : ""}`, { onclick: () => this.onOpen(row.id) },
        el("span.opening", row.opening || "（没有文字）"),
        el("span.facts",
          el("span.quiet", row.clerk && row.clerk !== localStorage.clerk ? `${row.clerk} 正在看` : row.source),
          this.status === "open" && el(`span.tag.${row.needs_review ? "warn" : ""}`, percent(row.doubt))))));
    fill(this.node,
      el("h2", { title: this.batch.name }, this.batch.name),
      el("div.tabs", Object.entries(TABS).map(([status, title]) =>
        el(`button.${status === this.status ? "current" : ""}`, { onclick: () => this.onTurn(status, 0) }, title, el("small", count(this.batch[status]))))),
      rows,
      total > this.pageSize && el("div.bar", pager("上一页", this.offset - this.pageSize), pager("下一页", this.offset + this.pageSize)));
    rows.scrollTop = scrolled;
    rows.querySelector(".current")?.scrollIntoView({ block: "nearest" });
  }
}
