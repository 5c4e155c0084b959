// A filled form. With `editing`, its values can be changed.
import { el, percent } from "./elements.js";
import { pointAt } from "./source.js";

/** By physical key, so that an input method makes no difference. */
export const FIELD_KEYS = [..."1234567890QWERTYUIOP"];

const MOST_SUGGESTIONS = 6;

export function formTable(result, form, source, editing) {
  const used = Object.values(result.fields).flat();
  const unused = result.entities.filter((entity) =>
    !used.some((value) => value.text === entity.text || (value.start < entity.end && entity.start < value.end)));
  const rows = form.fields.map((field, n) => {
    const values = result.fields[field.name] ?? [];
    const chips = values.map((value, index) => valueChip(value, n, source, editing && {
      retype: (place) => typeIn(place, value.value + (value.parts?.currency ?? ""), (typed) => editing.retype(field, typed, index)),
      remove: () => editing.remove(field, index),
    }));
    if (!editing) return el("tr", el("th", field.column), el("td", chips.length ? chips : el("span.empty", "—")));
    const add = el("button.plain.add", { title: `输入${field.column}` }, "＋");
    add.onclick = () => typeIn(add, "", (typed) => editing.retype(field, typed, null));
    const mentions = new Map(unused.filter((e) => e.label === field.mention).reverse().map((e) => [e.text, e]));
    const isSettled = values.length > 0 && !field.many && !editing.doubtful.includes(field.name);
    const offers = [...mentions.values()].sort((a, b) => a.start - b.start).slice(0, isSettled ? 0 : MOST_SUGGESTIONS).map((entity) =>
      el("button.offer", {
        title: `填入${field.column}`,
        onclick: () => editing.fill(field, entity),
        onmouseenter: () => pointAt(source, entity.start),
      }, entity.text));
    const key = el("button.key", {
      title: "先在原文里选中文字，再按这个键",
      onmousedown: (event) => event.preventDefault(), // Or the click would end the selection.
      onclick: () => editing.fill(field),
    }, FIELD_KEYS[n] ?? "·");
    const state = editing.doubtful.includes(field.name) ? "doubtful" : editing.corrected.includes(field.name) ? "corrected" : "";
    const row = el(`tr.${state}`, el("th", key, field.column), el("td", chips, offers, add));
    row.dataset.field = field.name;
    return row;
  });
  return [el("table.form", rows), result.notes.length > 0 && el("ul.notes", result.notes.map((note) => el("li", note.message)))];
}

function valueChip(value, n, source, changes) {
  const chip = el(`span.value.c${n % 10}.${value.text ? "" : "typed"}`, {
    title: value.text ? `原文：${value.text}（把握 ${percent(value.score)}）` : "手工输入，原文里没有对应位置",
    onmouseenter: () => value.text && pointAt(source, value.start),
  });
  if (!changes) chip.append(value.value);
  else chip.append(
    el("button.words", { onclick: () => changes.retype(chip) }, value.value),
    el("button.remove", { onclick: changes.remove, ariaLabel: `删除${value.value}` }, "×"));
  return chip;
}

/** An input in `place` for the moment. Enter or leaving it saves; Esc does not. */
function typeIn(place, earlier, save) {
  const input = el("input.typing", { value: earlier, maxLength: 2000 });
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.stopPropagation();
    if (event.key === "Escape") input.value = earlier;
    input.blur();
  };
  input.onblur = () => {
    if (!document.hasFocus()) return; // The clerk is only looking something up in another window.
    input.onblur = null;
    input.replaceWith(place);
    if (input.value.trim() && input.value !== earlier) save(input.value);
  };
  place.replaceWith(input);
  input.focus();
  input.select();
}
