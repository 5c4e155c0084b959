// Building the page. Strings only ever become text nodes, so a record's text cannot become markup.

/** `el("button.primary", { onclick }, "文字")`. Children that are null, false or undefined are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(2)) if (child || child === 0) node.append(child);
  return node;
}

export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (number) => number.toLocaleString("zh-CN");

let toastTimer;
export function toast(message, isError = false) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.className = isError ? "shown error" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.className = ""), isError ? 8000 : 2500);
}

/** Resolves to the typed words, or to true where nothing is to be typed; null if the clerk backs out. */
export function dialog({ title, text, input, accept = "确定", danger = false, required = false }) {
  const field = input && el("input", { required: true, autofocus: true, maxLength: 200, ...input });
  const box = el("dialog", { oncancel: (event) => required && event.preventDefault() },
    el("h2", title), text && el("p", text), field,
    el("div.buttons",
      !required && el("button", { onclick: () => box.close() }, "取消"),
      el(danger ? "button.danger" : "button.primary", { onclick: submit }, accept)));
  function submit() {
    if (!field || field.value.trim()) box.close("accepted");
  }
  field?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    submit();
  });
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue === "accepted" ? (field?.value.trim() ?? true) : null);
    };
  });
}

/** A button that cannot be pressed again while its work is under way. */
export function action(selector, label, work) {
  const button = el(selector, {
    async onclick() {
      button.disabled = true;
      try {
        await work();
      } finally {
        button.disabled = false;
      }
    },
  }, label);
  return button;
}

export function formChoice(forms, onchange) {
  const chosen = forms.find((form) => form.name === localStorage.form) ?? forms[0];
  const select = el("select", { ariaLabel: "表单" },
    forms.map((form) => el("option", { value: form.name, selected: form === chosen }, form.title)));
  select.onchange = () => {
    localStorage.form = select.value;
    onchange?.();
  };
  return select;
}

/** Calls `work` now and then every second, until `signal` says that the view was left. */
export async function repeat(work, signal) {
  await work();
  const again = () => signal.aborted || work().catch(() => {}).then(() => setTimeout(again, 1000));
  setTimeout(again, 1000);
}
