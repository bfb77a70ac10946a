// The facts held about the visitor, each with where it came from.

import { fill, h, iconButton, refill } from "./dom.js";
import { capital, day } from "./words.js";

/** `change(method, path, body)` resolves to whether it worked. */
export function factsEditor(limits, change) {
  const list = h("ul.facts");
  const status = h("p.empty");
  const rows = new Map();
  const field = (label, maxlength, more) =>
    h("input", { "aria-label": label, maxlength, required: true, autocomplete: "off", ...more });

  const topic = field("Topic", limits.topic, { placeholder: "Topic, such as pet" });
  const value = field("Fact", limits.value, { placeholder: "Fact, such as a cat called Miso" });
  const adder = form("add-fact", [topic, value, h("button", "Add")], async () => {
    if (!(await change("POST", "me/facts", { topic: topic.value, value: value.value }))) return;
    adder.reset();
    topic.focus();
  });

  function shown(fact) {
    const source = fact.quote ? ["You said ", h("q", fact.quote)] : "You entered this";
    const forget = async () => (await change("DELETE", `me/facts/${fact.id}`)) && topic.focus();
    return [
      h(
        "div",
        h("p", { dir: "auto" }, h("strong", `${capital(fact.topic)}: `), fact.value),
        h("p.quiet", source, ` on ${day(fact.time * 1000)}`),
      ),
      iconButton("edit", `Edit ${fact.topic}`, {
        "data-place": fact.id,
        onclick: () => edit(fact),
      }),
      iconButton("delete", `Forget ${fact.topic}`, { onclick: forget }),
    ];
  }

  function edit(fact) {
    const row = rows.get(fact.id);
    const input = field(capital(fact.topic), limits.value, { value: fact.value });
    const finish = () =>
      fill(row.element, shown(rows.get(fact.id)?.fact ?? fact))
        .querySelector("button")
        .focus();
    const cancel = h("button.plain", { type: "button", onclick: finish }, "Cancel");
    const save = async () =>
      (await change("PUT", `me/facts/${fact.id}`, { value: input.value })) && finish();
    fill(row.element, form("edit-fact", [input, h("button.primary", "Save"), cancel], save));
    input.select();
    input.focus();
  }

  /** A fact that is being edited is left alone. */
  function update({ facts, learning }) {
    for (const [id, { element }] of rows) {
      if (facts.some((fact) => fact.id === id)) continue;
      element.remove();
      rows.delete(id);
    }
    for (const fact of facts) {
      const element = rows.get(fact.id)?.element ?? list.appendChild(h("li"));
      rows.set(fact.id, { element, fact });
      if (!element.querySelector("form")) refill(element, shown(fact));
    }
    status.hidden = facts.length > 0 && !learning;
    status.textContent = learning
      ? "Still reading your latest message for facts…"
      : "None yet. What you mention about yourself appears here, with your own words.";
  }

  return { element: [list, status, adder], update };
}

function form(name, controls, submit) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form.${name}`, { onsubmit }, controls);
}
