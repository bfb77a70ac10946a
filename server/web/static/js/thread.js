// A conversation: its turns, the one in flight, and the message being typed for it.

import * as api from "./api.js";
import { announce } from "./dialogs.js";
import { h } from "./dom.js";
import { Exchange, STEPS } from "./exchange.js";
import { inTab } from "./saved.js";

// What is sent back with memory off: within the server's limits, and more than a model reads.
const HISTORY_TURNS = 400;
const HISTORY_CHARACTERS = 200_000;

/** Fires "change" when a turn begins or ends, and "answered" when one has succeeded. */
export class Thread extends EventTarget {
  element = h("div.thread");
  turns = [];
  title = "";
  updated = new Date();
  #flight = null;
  #leftovers = [];
  #page;
  #draft;
  #discarded = false;

  /** `page` gives the tone that is chosen, and a character's name. */
  constructor(id, { character, kept, page }) {
    super();
    Object.assign(this, { id, character, kept });
    this.#page = page;
    this.#draft = inTab.get(`draft:${id}`);
  }

  get busy() {
    return this.#flight !== null;
  }

  get draft() {
    return this.#draft;
  }

  /** A message in flight is saved along with it, so that a reload loses neither. */
  set draft(text) {
    this.#draft = text;
    if (!this.#discarded) inTab.set(`draft:${this.id}`, this.#unsent);
  }

  get #unsent() {
    return joined(this.#flight?.unsaved, this.#draft);
  }

  /** End it for good, and give up whatever was typed and not answered. */
  discard() {
    this.#discarded = true;
    this.stop();
    inTab.set(`draft:${this.id}`, "");
    return this.#unsent;
  }

  restore(turns) {
    for (const turn of turns) {
      const exchange = new Exchange(turn.message, this.#page.name(turn.character));
      this.element.append(exchange.element);
      this.#keep(turn, exchange);
    }
  }

  send(message = this.#draft) {
    if (this.busy || !message.trim()) return;
    this.title ||= message.trim().slice(0, 60);
    if (this.#draft.startsWith(message))
      this.#draft = this.#draft.slice(message.length).trimStart();
    this.#run(message, null);
  }

  regenerate() {
    if (!this.busy) this.#run(this.turns.at(-1).message, this.turns.at(-1));
  }

  /** Once the turn is being stored, it is too late to say that it was not. */
  stop() {
    if (this.#flight?.step !== "remembering") this.#flight?.controller.abort();
  }

  async #run(message, replacing) {
    const controller = new AbortController();
    const exchange = new Exchange(message, this.#page.name(this.character));
    for (const element of this.#leftovers.splice(0)) element.remove();
    if (replacing) replacing.element.hidden = true;
    this.element.append(exchange.element);
    exchange.step("waiting");
    this.#fly({ controller, unsaved: replacing ? "" : message });
    try {
      const turn = await this.#stream(this.#request(message, replacing), exchange);
      if (replacing) this.turns.pop().element.remove();
      this.#keep(turn, exchange);
      this.#fly(null);
      announce(`${this.#page.name(this.character)} said: ${exchange.text}`);
      this.dispatchEvent(new Event("answered"));
    } catch (problem) {
      const retry = () => (replacing ? this.regenerate() : this.send(this.#toRetry(message)));
      const notice = failure(controller.signal.aborted ? null : problem, replacing, retry);
      if (replacing) {
        exchange.element.remove();
        replacing.element.hidden = false;
      } else {
        exchange.abandon();
        this.#leftovers.push(exchange.element);
        this.#draft = joined(message, this.#draft);
      }
      this.#leftovers.push(this.element.appendChild(notice));
      this.#fly(null);
    }
  }

  /** If they have since reworded the message, that is what they mean to send. */
  #toRetry(message) {
    return this.#draft.startsWith(`${message}\n\n`) || !this.#draft.trim() ? message : this.#draft;
  }

  #request(message, replacing) {
    const before = replacing ? this.turns.slice(0, -1) : this.turns;
    return {
      message,
      conversation: this.id,
      position: before.length,
      character: this.character,
      tone: this.#page.tone(),
      regenerate: Boolean(replacing),
      history: this.kept ? null : latest(before),
    };
  }

  async #stream(request, exchange) {
    for await (const event of api.turn(request, this.#flight.controller.signal)) {
      if (event.done) return event.done;
      if (event.html !== undefined) exchange.render(event.html);
      if (event.text) exchange.append(event.text);
      if (event.step) {
        this.#flight.step = event.step;
        exchange.step(event.step);
        if (event.step === "reading") announce(STEPS.reading);
      }
    }
  }

  #keep(turn, exchange) {
    exchange.finish(turn, () => this.regenerate());
    this.turns.at(-1)?.element.classList.remove("last");
    exchange.element.classList.add("last");
    this.turns.push({ message: turn.message, reply: turn.reply, element: exchange.element });
  }

  #fly(flight) {
    this.#flight = flight;
    this.draft = this.#draft;
    this.updated = new Date();
    this.element.classList.toggle("busy", this.busy);
    this.dispatchEvent(new Event("change"));
  }
}

export const joined = (...texts) => texts.filter(Boolean).join("\n\n");

function latest(turns) {
  const history = [];
  let room = HISTORY_CHARACTERS;
  for (const { message, reply } of turns.slice(-HISTORY_TURNS).reverse()) {
    room -= message.length + reply.length;
    if (room < 0) break;
    history.push({ message, reply });
  }
  return history.reverse();
}

/** `problem` is null if they stopped the turn themselves. */
function failure(problem, replacing, retry) {
  const outcome = replacing ? "The earlier reply stands." : "Your message is back in the box.";
  if (!problem)
    return h("p.notice", { role: "alert" }, `Stopped, so that was not kept. ${outcome}`);
  return h(
    "div.notice.problem",
    { role: "alert" },
    h("p", `${problem.message} ${outcome}`),
    h("button", { onclick: retry }, "Try again"),
  );
}
