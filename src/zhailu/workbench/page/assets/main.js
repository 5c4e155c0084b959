// Who is working, and which view is shown.
import { showBatches } from "./batches.js";
import { dialog, el, fill, toast } from "./elements.js";
import { showModels } from "./models.js";
import { showPaste } from "./paste.js";
import { showReview } from "./review.js";
import { ask, Refusal } from "./server.js";

const VIEWS = { paste: showPaste, batches: showBatches, review: showReview, models: showModels };

addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, true);
  if (event.reason instanceof Refusal) event.preventDefault(); // The console would keep what its message quotes.
});
// A file that misses the drop zone must not replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

async function fetchForms() {
  for (;;) {
    try {
      return (await ask("GET", "/v1/forms")).forms;
    } catch (error) {
      if (error.code !== "token-needed") throw error;
      const text = "请向技术人员要访问口令，或直接打开他们给的网址。";
      localStorage.token = await dialog({ title: "请输入访问口令", text, input: { type: "password" }, required: true });
    }
  }
}

async function askName() {
  const input = { value: localStorage.clerk ?? "", placeholder: "姓名", maxLength: 40 };
  const text = "每一处修改都会记在这个名字下。";
  const name = await dialog({ title: "您怎么称呼？", text, input, required: !localStorage.clerk });
  if (name) localStorage.clerk = name;
  document.getElementById("clerk").textContent = localStorage.clerk ?? "";
}

let leaving = new AbortController();
async function showView() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [given, ...parts] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, given) ? given : "paste";
  for (const link of document.querySelectorAll("nav a")) {
    link.classList.toggle("current", link.hash === `#${name === "review" ? "batches" : name}`);
  }
  const forms = await fetchForms();
  while (!localStorage.clerk) await askName();
  if (signal.aborted) return;
  const view = el(`div.view.${name}`);
  fill(document.querySelector("main"), view);
  await VIEWS[name](view, { forms, signal, parts: parts.map(Number) });
}

Object.assign(document.getElementById("clerk"), { onclick: askName, textContent: localStorage.clerk ?? "" });
addEventListener("hashchange", showView);
showView();
