// Getting in: waiting for the server to start, the access code and sign-in links.

import { call, openSession } from "./api.js";
import { toast } from "./dialogs.js";
import { byId } from "./dom.js";

const POLL_MILLISECONDS = 1000;
const LINK_PROBLEMS = ["invalid_link", "link_revoked"];
const CODE_PROBLEMS = ["code_required", "wrong_code", "too_many_attempts"];

export const hasLink = () => location.hash.startsWith("#link=");

/** Resolves to the session, however long that takes. */
export async function enter() {
  let credentials = {};
  for (;;) {
    try {
      // The link stays in the address until it is answered, so a reload does not lose it.
      const link = hasLink() ? location.hash.slice("#link=".length) : undefined;
      const session = await openSession({ ...credentials, link });
      dropLink();
      show(null);
      if (link) toast(`Signed in as ${session.visitor}.`);
      return session;
    } catch (problem) {
      if (problem.status === 401 || CODE_PROBLEMS.includes(problem.code)) {
        dropLink();
        credentials = await ask(problem);
      } else {
        await wait(problem);
      }
    }
  }
}

function dropLink() {
  if (hasLink()) history.replaceState(null, "", location.pathname);
}

function show(part) {
  if (part) for (const dialog of document.querySelectorAll(":modal")) dialog.close();
  byId("entrance").hidden = !part;
  byId("app").hidden = Boolean(part);
  for (const id of ["starting", "gate"]) byId(id).hidden = id !== part;
}

function wait({ code, message }) {
  show("starting");
  // The percentage goes to the bar, so that a screen reader does not speak every step of it.
  const [, task, percent] = message.match(/^(.*?)(?:: (\d+)%)?$/s);
  const status = code === "starting" ? task : `${message} Trying again…`;
  if (percent) byId("starting-progress").value = percent;
  else byId("starting-progress").removeAttribute("value");
  byId("starting-percent").textContent = percent ? `${percent}%` : "";
  if (byId("starting-status").textContent !== status) byId("starting-status").textContent = status;
  return new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
}

function ask({ code, message }) {
  show("gate");
  byId("gate-reason").textContent = message;
  byId("gate-reason").classList.toggle("problem", !code.endsWith("_required"));
  byId("gate-code").hidden = !CODE_PROBLEMS.includes(code);
  byId("gate-skip").hidden = !LINK_PROBLEMS.includes(code);
  byId("code").focus();
  return new Promise((resolve) => {
    byId("gate").onsubmit = (event) => {
      event.preventDefault();
      resolve({ code: byId("code").value });
      byId("code").value = "";
    };
    byId("gate-skip").onclick = async () => {
      // If this fails, opening the session fails too, and says why.
      if (code === "link_revoked") await call("DELETE", "session").catch(() => {});
      resolve({});
    };
  });
}
