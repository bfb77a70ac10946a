// Opens the session, and connects the page's parts.

import { showAbout } from "./about.js";
import { call, connection } from "./api.js";
import { useCharacters } from "./avatar.js";
import { Chat } from "./chat.js";
import { focusComposer } from "./composer.js";
import { toast } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { enter, hasLink } from "./entrance.js";
import { inBrowser, inTab } from "./saved.js";
import { closeDrawer } from "./sidebar.js";
import { useTones } from "./why.js";
import { capital } from "./words.js";

const chat = new Chat();
let entering = null;

function connect(options) {
  entering ??= enter().then((session) => {
    entering = null;
    offerTones(session);
    useTones(session.tones);
    useCharacters(session.characters);
    byId("sign-out").hidden = !session.signed_in;
    byId("sign-out").lastChild.textContent = `Sign out ${session.visitor}`;
    byId("first-visit").hidden = !session.memory || inBrowser.get("told") === session.tag;
    return chat.adopt(session, options);
  });
  return entering;
}

function offerTones({ tones, locked_tone: locked }) {
  const option = (tone) =>
    h(
      "option",
      { value: tone, selected: tone === inTab.get("tone") },
      capital(tone || "automatic"),
    );
  fill(byId("tone"), (locked ? [locked] : ["", ...Object.keys(tones)]).map(option));
  byId("tone").disabled = Boolean(locked);
}

function dismissFirstVisit() {
  if (byId("first-visit").hidden) return;
  inBrowser.set("told", chat.session.tag);
  byId("first-visit").hidden = true;
  focusComposer();
}

const onClick = (id, work) =>
  byId(id).addEventListener("click", () =>
    Promise.resolve(work()).catch((problem) => toast(problem.message)),
  );

onClick("new", () => {
  closeDrawer();
  chat.startNew();
});
onClick("open-about", () => {
  closeDrawer();
  return showAbout(chat.session, {
    memoryChanged: () => connect(),
    erased() {
      inTab.clear();
      return connect({ afresh: true });
    },
  });
});
onClick("sign-out", async () => {
  await call("DELETE", "session");
  inTab.clear();
  location.replace(location.pathname);
});
onClick("first-visit-ok", dismissFirstVisit);
onClick("first-visit-off", async () => {
  await call("PATCH", "me/choices", { memory: false });
  await connect();
  toast("Memory is off. You can turn it on in About me.");
});

byId("tone").addEventListener("change", ({ target }) => inTab.set("tone", target.value));
chat.addEventListener("sent", dismissFirstVisit);
connection.addEventListener("stale", async ({ detail: problem }) => {
  await connect();
  if (problem.code === "stale_page") toast(problem.message);
});
addEventListener("hashchange", () =>
  hasLink() ? location.reload() : chat.session && chat.follow(),
);
connect();
