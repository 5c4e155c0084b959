// One pasted record, and its form at once. Nothing is stored until the clerk asks.
import { action, el, fill, formChoice, percent } from "./elements.js";
import { formTable } from "./form.js";
import { ask } from "./server.js";
import { markedSource } from "./source.js";

let draft = "";

export function showPaste(view, { forms }) {
  const text = el("textarea", { placeholder: "把一条警情或一份笔录粘贴到这里", ariaLabel: "原文", value: draft, spellcheck: false });
  const choice = formChoice(forms, show);
  const marked = el("div");
  const filled = el("section.card");
  let timer;
  let latest = 0;

  async function show() {
    const turn = ++latest;
    const form = forms.find((form) => form.name === choice.value);
    const hasText = text.value.trim() !== "";
    const result = hasText
      ? (await ask("POST", "/v1/extract", { form: form.name, texts: [text.value] }).catch((error) => {
        fill(filled, el("p.quiet", error.message)); // The last form must not stand beside another text.
        fill(marked);
        throw error;
      })).results[0]
      : { text: "", fields: {}, entities: [], notes: [] };
    if (turn !== latest) return;
    const source = markedSource(result, form);
    fill(marked, hasText && source);
    fill(filled,
      el("div.bar", el("h2", form.title), hasText && el(`span.tag.${result.needs_review ? "warn" : ""}`, `出错可能 ${percent(result.doubt)}`)),
      formTable(result, form, source),
      hasText && el("div.buttons", action("button.primary", "保存并核对", keep)));
  }

  async function keep() {
    const { batch, id } = await ask("POST", "/app/records", { form: choice.value, text: text.value });
    draft = "";
    location.hash = `review/${batch}/${id}`;
  }

  text.oninput = () => {
    draft = text.value;
    clearTimeout(timer);
    timer = setTimeout(show, 80);
  };
  fill(view, el("section.card", el("div.bar", el("h2", "原文"), el("label", "表单 ", choice)), text, marked), filled);
  text.focus();
  return show();
}
