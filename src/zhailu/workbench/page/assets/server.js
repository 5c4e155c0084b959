// Requests to the workbench. The token is kept by origin, and never in a cookie, which other ports would be sent.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.token = given;
  history.replaceState(null, "", location.pathname + location.hash);
}

export const authorization = () => ({ Authorization: `Bearer ${(localStorage.token ?? "").replace(/[^!-~]/g, "")}` });

const IN_CHINESE = {
  "token-needed": "访问口令不对，请刷新页面后重新输入",
  "too-large": "内容太大，请拆分后再试",
  "overloaded": "工作台正忙，请稍后再试",
  "bad-request": "输入的内容太长或格式不对",
};

export class Refusal extends Error {
  constructor({ code, message }) {
    super(IN_CHINESE[code] ?? message);
    this.code = code;
  }
}

/** `body` is a file to send as it is, or a value to send as JSON. */
export async function ask(method, path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { ...authorization(), "X-Clerk": encodeURIComponent(localStorage.clerk ?? "") };
  headers["Content-Type"] = isJson ? "application/json" : "application/octet-stream";
  const response = await fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Refusal({ code: "unreachable", message: "连不上工作台，这一步没有保存；请确认它还在运行" });
  });
  const hasJson = response.headers.get("Content-Type") === "application/json";
  if (!response.ok) {
    throw new Refusal(hasJson ? (await response.json()).error : { message: `工作台出错了（${response.status}）` });
  }
  if (response.status === 204) return null;
  return hasJson ? response.json() : response.blob();
}

export async function download(path, name) {
  const href = URL.createObjectURL(await ask("GET", path));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
