// A record's text with its values marked. The server counts code points; JavaScript counts UTF-16 units.
import { el } from "./elements.js";

export function markedSource(result, form) {
  const characters = [...result.text];
  const spans = form.fields.flatMap((field, n) =>
    (result.fields[field.name] ?? []).filter((value) => value.text).map((value) => ({ ...value, field, n })));
  const waiting = [...spans, ...result.entities].sort((a, b) => b.start - a.start);
  const edges = [...new Set([0, characters.length, ...waiting.flatMap((s) => [s.start, s.end])])].sort((a, b) => a - b);
  let inside = [];
  const pieces = edges.slice(1).map((end, index) => {
    const start = edges[index];
    inside = inside.filter((span) => span.end > start);
    while (waiting.at(-1)?.start === start) inside.push(waiting.pop());
    if (!inside.length) return characters.slice(start, end).join("");
    const value = inside.find((span) => span.field);
    const words = characters.slice(start, end).join("");
    const piece = value ? el(`mark.c${value.n % 10}`, { title: value.field.column }, words) : el("u", words);
    piece.dataset.start = start;
    if (!value) piece.onclick = () => getSelection().isCollapsed && getSelection().selectAllChildren(piece);
    return piece;
  });
  return el("div.source", pieces);
}

/** The selected part of `source` in code points, or null. What is selected beyond it does not count. */
export function selectedPlace(source) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(source)) return null;
  const selected = selection.getRangeAt(0);
  const offsetOf = (node, offset) => {
    const before = document.createRange();
    before.selectNodeContents(source);
    const side = before.comparePoint(node, offset);
    if (side < 0) return 0;
    if (side === 0) before.setEnd(node, offset);
    return [...before.toString()].length;
  };
  const start = offsetOf(selected.startContainer, selected.startOffset);
  const end = offsetOf(selected.endContainer, selected.endOffset);
  return start < end ? { start, end } : null;
}

export function pointAt(source, start) {
  source.querySelector(".pointed")?.classList.remove("pointed");
  const piece = source.querySelector(`[data-start="${start}"]`);
  piece?.classList.add("pointed");
  piece?.scrollIntoView({ block: "nearest" });
}
