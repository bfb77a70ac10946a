// "About me": all that is held about the visitor, and the means to change it.

import { call, download } from "./api.js";
import { announce, confirm, toast } from "./dialogs.js";
import { byId, fill, h, refill } from "./dom.js";
import { factsEditor } from "./facts.js";
import { moodChart } from "./mood-chart.js";
import { traits } from "./traits.js";
import { capital, counted } from "./words.js";

const POLL_MILLISECONDS = 2000;
const dialog = byId("about");
const problem = byId("about-problem");
let polling;

dialog.addEventListener("close", () => clearTimeout(polling));

export async function showAbout(session, { memoryChanged, erased }) {
  let me = await call("GET", "me");
  let queue = Promise.resolve();
  let changes = 0;
  const parts = { memory: h("div"), traits: h("div.traits"), choices: h("div") };
  const held = h("p");

  /** One at a time, so that quick changes arrive in order. Resolves to whether it worked. */
  const attempt = (work) =>
    (queue = queue.then(work).then(
      () => (problem.hidden = true),
      ({ message }) => {
        problem.textContent = message;
        paint();
        return (problem.hidden = false);
      },
    ));

  function change(method, path, body) {
    const own = ++changes;
    return attempt(async () => {
      me = await call(method, path, typeof body === "function" ? body() : body);
      // Otherwise a slider would jump back under the hand that is still moving it.
      if (own === changes) paint();
      announce("Saved.");
    });
  }

  const choose = (choices) => change("PATCH", "me/choices", choices);
  const facts = factsEditor(session.longest_fact, change);

  function paint() {
    const { choices } = me;
    const remember = async (memory) => (await choose({ memory })) && memoryChanged();
    const state = (name, value) =>
      choose(() => ({ traits: { ...me.choices.traits, [name]: value } }));
    refill(parts.memory, memorySwitch(choices.memory !== false, remember));
    refill(parts.traits, traits(me, state));
    refill(parts.choices, preferences(choices, session, choose));
    held.textContent = `${counted(me.message_count, "message")} kept, counting replies.`;
    paintFacts(me);
  }

  function paintFacts(latest) {
    facts.update(latest);
    clearTimeout(polling);
    if (!latest.learning) return;
    const look = async () => dialog.open && paintFacts(await call("GET", "me"));
    polling = setTimeout(() => attempt(look), POLL_MILLISECONDS);
  }

  async function erase() {
    const detail = "Your conversations, facts, mood, traits and preferences will be gone for good.";
    if (!(await confirm("Erase everything?", detail, "Erase"))) return;
    if (!(await attempt(() => call("DELETE", "me")))) return;
    dialog.close();
    await erased();
    toast("Everything was erased.");
  }

  const mood = me.mood.word
    ? `Lately you have seemed ${me.mood.word}.`
    : "Nothing stands out lately.";
  fill(
    byId("about-body"),
    h("section", parts.memory),
    section("Mood", `${mood} It is estimated from what you write.`, moodChart(me.moments)),
    section("Facts", "What you have said about yourself.", facts.element),
    section(
      "Traits",
      "Estimated from how you write. Move a slider to say otherwise.",
      parts.traits,
    ),
    section("Preferences", "These hold in every conversation.", parts.choices),
    section(
      "Your data",
      session.signed_in
        ? "Your sign-in link brings it to any device."
        : "It is tied to this browser’s cookie. Clearing cookies puts it out of your reach.",
      held,
      h("p.quiet", "Your id: ", h("code", session.visitor)),
      h(
        "div.row",
        h("button", { onclick: () => attempt(save) }, "Export everything"),
        h("button.danger", { onclick: erase }, "Erase everything"),
      ),
    ),
  );
  paint();
  problem.hidden = true;
  dialog.showModal();
  byId("about-body").scrollTop = 0;
}

const section = (title, lead, ...body) => h("section", h("h3", title), h("p.quiet", lead), body);

const setting = (label, detail, control) =>
  h("label.setting", h("span", h("strong", label), " ", h("span.quiet", detail)), control);

const toggle = (place, checked, set) =>
  h("input", {
    type: "checkbox",
    role: "switch",
    checked,
    "data-place": place,
    onchange: ({ target }) => set(target.checked),
  });

function memorySwitch(on, set) {
  const detail = on
    ? "On. Conversations, facts, mood and traits are kept, and shape how replies are worded."
    : "Off. Nothing new is kept, and what is below is not used. It stays until you erase it.";
  return setting("Memory", detail, toggle("memory", on, set));
}

function preferences(choices, session, choose) {
  const menu = (name, options) => {
    const all = [[null, "Automatic"], ...options];
    const onchange = ({ target }) => choose({ [name]: all[target.selectedIndex][0] });
    return h(
      "select",
      { "data-place": name, onchange },
      all.map(([value, label]) => h("option", { selected: value === choices[name] }, label)),
    );
  };
  const named = (values) => values.map((value) => [value, capital(value)]);
  return [
    !session.locked_tone &&
      setting(
        "Usual tone",
        "Used while the chat’s tone is automatic.",
        menu("tone", named(Object.keys(session.tones))),
      ),
    setting("Length", "How long replies should be.", menu("length", named(["short", "long"]))),
    setting(
      "Teasing",
      "If automatic, it waits for you to start.",
      menu("teasing", [
        [true, "Welcome"],
        [false, "Never"],
      ]),
    ),
    setting(
      "Personality estimates",
      "Allow a rough guess at the Big Five traits.",
      toggle("big_five", choices.big_five, (allowed) => choose({ big_five: allowed })),
    ),
  ];
}

async function save() {
  const href = URL.createObjectURL(await download("me/export"));
  h("a", { href, download: "tactful-export.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
