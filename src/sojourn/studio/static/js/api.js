// Requests to the studio's server. Addresses are relative, so each carries the page's token.

const tab = (sessionStorage.tab ??= crypto.randomUUID()); // each has its own long jobs

export class Refusal extends Error {
  constructor({ problem, version, isUnanswered }) {
    super(problem.cause);
    this.problem = problem;
    this.version = version;
    this.isUnanswered = isUnanswered; // the server has stopped, or another has its port
  }
}

const failure = (cause, isUnanswered) =>
  new Refusal({ problem: { cause, path: [], line: null }, isUnanswered });
const STOPPED = "the studio has stopped.";

async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json", "Studio-Tab": tab };
  const content = body instanceof Blob ? body : JSON.stringify(body);
  const options = { method: "POST", headers, body: content, signal };
  const response = await fetch(`api/${route}`, options)
    .catch(() => Promise.reject(failure(STOPPED, true)));
  if (response.ok) return response;
  const isRefusal = response.headers.get("Content-Type") === "application/json";
  if (isRefusal) throw new Refusal(await response.json());
  throw failure(await response.text(), response.status === 403);
}

export const ask = async (route, body = {}) => (await post(route, body)).json();

// The server's messages, one for each line, as they come.
export async function* listen(route, body, signal) {
  const response = await post(route, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) throw failure("the run broke off. The terminal that started the studio may say why.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
