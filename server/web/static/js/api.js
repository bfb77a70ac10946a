// The server's /web routes.

class Problem extends Error {
  constructor(message, { code, status = 0 }) {
    super(message);
    Object.assign(this, { code, status });
  }
}

/** Fires "stale" when the server no longer sees the session as this page does. */
export const connection = new EventTarget();

let visitor = "";

export async function openSession(credentials) {
  const session = await call("POST", "session", credentials);
  visitor = session.visitor;
  await call("GET", "session"); // Fails if the browser did not keep the cookie.
  return session;
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json().catch(lost);
}

export const download = async (path) => (await request("GET", path)).blob().catch(lost);

/** The events of a turn. It ends with one that has `done`, or throws. */
export async function* turn(body, signal) {
  const response = await request("POST", "turns", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(lost);
    if (done) lost();
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data: "))) {
      const event = JSON.parse(line.slice("data: ".length));
      if (event.error) throw new Problem(event.error.message, event.error);
      yield event;
      if (event.done) return;
    }
  }
}

async function request(method, path, body, signal) {
  const response = await fetch(`web/${path}`, {
    method,
    signal,
    headers: { "content-type": "application/json", "x-visitor": encodeURIComponent(visitor) },
    body: JSON.stringify(body, (_, it) => (typeof it === "string" ? it.toWellFormed() : it)),
  }).catch(lost);
  if (response.ok) return response;
  // A proxy in front of Tactful answers in words of its own.
  const { error } = await response.json().catch(() => ({}));
  const problem = new Problem(error?.message ?? `The server answered ${response.status}.`, {
    code: error?.code,
    status: response.status,
  });
  if (path !== "session" && (problem.status === 401 || problem.code === "stale_page")) {
    connection.dispatchEvent(new CustomEvent("stale", { detail: problem }));
  }
  throw problem;
}

function lost() {
  throw new Problem("The connection to Tactful was lost.", { code: "unreachable" });
}
