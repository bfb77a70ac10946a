// Which conversation is on the page, and everything that follows from that.

import { call } from "./api.js";
import { avatar } from "./avatar.js";
import { compose, focusComposer } from "./composer.js";
import { confirm, toast } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { inTab } from "./saved.js";
import { display, goToLatest } from "./scroller.js";
import { closeDrawer, list } from "./sidebar.js";
import { joined, Thread } from "./thread.js";
import { welcome } from "./welcome.js";
import { closeWhy } from "./why.js";

/** Fires "sent" when a message goes out. */
export class Chat extends EventTarget {
  session = null;
  #thread = null;
  #stored = [];
  /** Threads that were written to on this page. A reply carries on while another is shown. */
  #threads = new Map();
  #opening = 0;

  /** With another visitor, or memory switched, no thread may carry on. Unsent text does. */
  async adopt(session, { afresh = false } = {}) {
    const before = this.session;
    this.session = session;
    if (!before) return this.#refreshList().then(() => this.follow());
    if (afresh || before.visitor !== session.visitor || before.memory !== session.memory) {
      const open = new Set([this.#thread, ...this.#threads.values()].filter(Boolean));
      const draft = joined(...[...open].map((thread) => thread.discard()));
      this.#threads.clear();
      this.#stored = [];
      this.startNew(draft);
    }
    this.#paint();
    return this.#refreshList();
  }

  startNew(draft) {
    if (location.hash) history.pushState(null, "", location.pathname);
    this.#showNew(draft);
  }

  /** Show the conversation that the address names. */
  async follow() {
    const id = location.hash.match(/^#c=([0-9a-f]{32})$/)?.[1];
    if (!id) return this.#showNew();
    const known = this.#threads.get(id);
    // A stored conversation is read again, as another device may have added to it.
    if (known && (known.busy || !known.kept || !known.turns.length)) return this.#show(known);
    const opening = ++this.#opening;
    try {
      const turns = await call("GET", `conversations/${id}`);
      if (opening !== this.#opening) return;
      const thread = this.#create(id, turns);
      this.#threads.delete(id);
      this.#show(thread);
    } catch (problem) {
      toast(`That conversation could not be opened. ${problem.message}`);
      if (!this.#thread) this.#showNew();
    }
  }

  #showNew(draft) {
    if (!inTab.get("new")) inTab.set("new", randomId());
    const thread = this.#create(inTab.get("new"), []);
    if (draft) thread.draft = draft;
    this.#show(thread);
  }

  #create(id, turns) {
    const character = turns.at(-1)?.character ?? inTab.get("character");
    const thread = new Thread(id, {
      character: this.#find(character)?.id ?? this.session.character,
      kept: turns.length > 0 || this.session.memory,
      page: {
        tone: () => byId("tone").value || null,
        name: (each) => this.#find(each)?.name ?? (each || "Tactful"),
      },
    });
    thread.restore(turns);
    thread.addEventListener("change", () => this.#changed(thread));
    thread.addEventListener("answered", () => thread.kept && this.#refreshList());
    return thread;
  }

  #find(character) {
    return this.session.characters.find(({ id }) => id === character);
  }

  #changed(thread) {
    if (thread.busy) {
      this.#threads.set(thread.id, thread);
      if (inTab.get("new") === thread.id) inTab.set("new", "");
      history.replaceState(null, "", `#c=${thread.id}`);
      closeWhy();
      display(thread.element, { follow: true });
      goToLatest();
      focusComposer();
      this.dispatchEvent(new Event("sent"));
    }
    this.#paint();
  }

  #show(thread) {
    this.#opening++;
    this.#thread = thread;
    closeWhy();
    const begun = thread.element.hasChildNodes();
    display(begun ? thread.element : this.#welcome(thread), { follow: begun });
    this.#paint();
    focusComposer();
  }

  #welcome(thread) {
    return welcome(this.session.characters, thread.character, {
      choose: (character) => {
        inTab.set("character", (thread.character = character));
        this.#paint();
      },
      start: (text) => {
        thread.draft = text + thread.draft;
        this.#paint();
        byId("message").focus();
      },
    });
  }

  #paint() {
    const thread = this.#thread;
    if (!thread) return;
    const { memory, longest_message: longest } = this.session;
    if (!this.#find(thread.character)) thread.character = this.session.character;
    const { name } = this.#find(thread.character);
    const closed = thread.kept && !memory;
    let note = "Replies come from an AI and can be wrong. Memory is on.";
    if (!memory) note = "Memory is off: this conversation is gone when you leave the page.";
    if (closed) note = "Memory is off, so earlier conversations cannot be continued.";
    thread.element.classList.toggle("closed", closed);
    fill(byId("speaker"), avatar(name), h("span", name));
    compose(thread, { name, longest, note, closed });

    const stored = new Set(this.#stored.map(({ id }) => id));
    const local = [...this.#threads.values()]
      .filter(({ id }) => !stored.has(id))
      .map(({ id, title, updated, kept }) => ({ id, title, updated, unkept: !kept }));
    list([...local.reverse(), ...this.#stored], thread.id, {
      remove: (...which) => this.#remove(...which),
    });
  }

  async #refreshList() {
    try {
      this.#stored = await call("GET", "conversations");
      for (const { id } of this.#stored) if (!this.#threads.get(id)?.busy) this.#threads.delete(id);
      this.#paint();
    } catch (problem) {
      toast(`Your conversations could not be listed. ${problem.message}`);
    }
  }

  async #remove(id, title, unkept) {
    const detail = unkept ? "will be gone" : "and the facts learned from it will be gone";
    if (!(await confirm("Delete this conversation?", `“${title}” ${detail} for good.`, "Delete"))) {
      return;
    }
    try {
      this.#threads.get(id)?.stop();
      await call("DELETE", `conversations/${id}`);
    } catch (problem) {
      return toast(`It was not deleted. ${problem.message}`);
    }
    this.#threads.delete(id);
    this.#stored = this.#stored.filter((each) => each.id !== id);
    inTab.set(`draft:${id}`, "");
    if (this.#thread.id === id) {
      closeDrawer();
      this.startNew();
    } else {
      this.#paint();
      byId("new").focus();
    }
    toast("Deleted.");
  }
}

// crypto.randomUUID is missing on a page that is not served over HTTPS.
const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
