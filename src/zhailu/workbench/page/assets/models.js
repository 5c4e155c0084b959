// Learning from confirmed records, and choosing the model.
import { action, count, dialog, el, fill, percent, repeat, toast } from "./elements.js";
import { ask } from "./server.js";

export function showModels(view, { signal }) {
  const bar = el("progress", { max: 1 });
  const stage = el("span");
  let shown;

  async function refresh() {
    const { done, ...state } = await ask("GET", "/app/models");
    bar.value = done;
    stage.textContent = done === 0 ? "正在准备……" : done > 0.98 ? "正在比较新旧模型……" : `正在学习 ${percent(done)}`;
    if (shown !== (shown = JSON.stringify(state))) draw(state);
  }

  const send = (method, path) => ask(method, path).then(refresh);
  const adopt = (id) => send("POST", `/app/models/${id}/adopt`).then(() => toast("已切换；已有的批次可以点“重新摘录”"));

  function draw({ in_use: inUse, trained, confirmed, fewest, to_install: toInstall }) {
    const start = action("button.primary", "开始学习", () => send("POST", "/app/training"));
    start.disabled = Boolean(toInstall) || confirmed < fewest || trained.some((model) => model.status === "training");
    fill(view,
      el("section.card",
        el("div.bar", el("h2", "让模型学会本单位的写法"), el("span.quiet", `正在使用：${inUse.name}`)),
        el("p", `已确认 ${count(confirmed)} 条记录。至少要 ${fewest} 条，300 条左右效果较好。其中约五分之一不参加学习，留作新旧模型的考题。学习期间可以照常工作；您点“采用”之前，什么都不会变。`),
        toInstall && el("ul.notes", el("li", toInstall)),
        el("div.buttons", inUse.id !== 0 && action("button", "退回最初的模型", () => adopt(0)), start)),
      trained.map((model) => modelCard(model, model.id === inUse.id)));
  }

  function modelCard({ id, clerk, created, status, outcome }, isInUse) {
    const remove = async () => await dialog({ title: `删除第${id}版？`, accept: "删除", danger: true }) && send("DELETE", `/app/models/${id}`);
    const heading = el("div.bar", el("h2", `第${id}版 `, isInUse && el("span.tag.good", "正在使用")), el("span.quiet", `${clerk} · ${created.slice(0, 16)}`));
    if (status === "training") {
      return el("section.card", heading, bar, el("div.bar", stage, action("button", "停止", () => send("DELETE", "/app/training"))));
    }
    return el("section.card", heading,
      status === "failed" ? el("ul.notes", el("li", outcome.error)) : scores(outcome),
      !isInUse && el("div.buttons", action("button.plain", "删除", remove), status === "ready" && action("button.primary", "采用", () => adopt(id))));
  }

  return repeat(refresh, signal);
}

function scores(outcome) {
  const rows = Object.entries(outcome.new).map(([form, now]) => {
    const old = outcome.old[form];
    const gain = old && now.f1 - old.f1;
    return el("tr", el("td", form), el("td", `${now.records} 条`), el("td", old?.f1.toFixed(1) ?? "—"),
      el("td", el("b", now.f1.toFixed(1)), " ", old && el(`span.tag.${gain < 0 ? "bad" : "good"}`, `${gain < 0 ? "" : "+"}${gain.toFixed(1)}`)),
      el("td", `${old ? Math.round(old.fully_right) : "—"}% → ${Math.round(now.fully_right)}%`));
  });
  return [
    el("table.scores", el("tr", ["表单", "考题", "旧模型得分", "新模型得分", "整张全对"].map((title) => el("th", title))), rows),
    el("p.quiet", `学了 ${count(outcome.trained_on)} 条。得分是 F1，满分 100；考题少的时候，一两分的差别可能只是偶然。`),
  ];
}
