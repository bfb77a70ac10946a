// One message and its reply, on the page.

import { avatar } from "./avatar.js";
import { toast } from "./dialogs.js";
import { fill, h, icon, setMarkdown } from "./dom.js";
import { showWhy } from "./why.js";

export const STEPS = {
  waiting: "Waiting for its turn",
  reading: "Reading your message",
  assessing: "Making up its mind",
  proposing: "Weighing ways to say it",
  continuing: "Writing",
  remembering: "Finishing",
};

export class Exchange {
  #reply = h("div.prose", { dir: "auto" });
  #foot = h("div.foot");
  #unrendered = null;

  constructor(message, name) {
    this.element = h(
      "article.exchange",
      h("h2.unseen", "You said"),
      h("p.said", { dir: "auto" }, message),
      h(
        "div.answer",
        avatar(name),
        h("div", h("h2.unseen", `${name} said`), this.#reply, this.#foot),
      ),
    );
  }

  get text() {
    return this.#reply.textContent;
  }

  step(step) {
    fill(this.#foot, h("p.progress", h("span.pulse"), `${STEPS[step] ?? "Thinking"}…`));
  }

  render(html) {
    setMarkdown(this.#reply, html);
    this.#unrendered = null;
  }

  /** Text that shows as it is, until the next rendering takes it in. */
  append(text) {
    if (!this.#unrendered) {
      const last = [...this.#reply.querySelectorAll("p, li, pre > code, td")].at(-1);
      this.#unrendered = (last ?? this.#reply).appendChild(h("span.unrendered"));
    }
    this.#unrendered.append(text);
  }

  finish(turn, regenerate) {
    this.render(turn.html);
    const lesser = turn.explanation?.degraded;
    const why = action("why", "Why this reply?", () => showWhy(turn.explanation, why));
    why.setAttribute("aria-expanded", "false");
    fill(
      this.#foot,
      lesser ? h("p.notice", `A lesser reply: ${lesser}`) : null,
      turn.truncated
        ? h("p.notice", "The reply reached its length limit. Ask for the rest.")
        : null,
      h(
        "div.actions",
        why,
        action("copy", "Copy", () => this.#copy(turn.reply)),
        action("again", "Regenerate", regenerate),
      ),
    );
  }

  abandon() {
    this.element.classList.add("abandoned");
    fill(this.#foot);
  }

  async #copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } catch {
      // Browsers keep the clipboard from pages that are not served over HTTPS.
      getSelection().selectAllChildren(this.#reply);
      toast("The browser would not copy it. The reply is selected, ready for you to copy.");
    }
  }
}

const action = (name, label, onclick) =>
  h(`button.plain.${name}-button`, { onclick }, icon(name), h("span", label));
