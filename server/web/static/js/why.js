// "Why this reply?": beside the chat on a wide screen, over it on a narrow one.

import { candidates } from "./candidates.js";
import { byId, fill, h, meter } from "./dom.js";
import { capital, day, percent, STATES } from "./words.js";

const NOTABLE = 0.1;
const SOURCES = {
  judged: "judged afresh",
  supplied: "supplied by the caller",
  held: "held from earlier",
  reconsidered: "reconsidered",
  revised: "judged against your last draft",
};

const panel = byId("why");
const wide = matchMedia("(min-width: 1180px)");
let opener = null;
let tones = {};

export function useTones(weights) {
  tones = weights;
}

export function showWhy(explanation, button) {
  const again = button === opener;
  closeWhy();
  if (again) return;
  opener = button;
  button.setAttribute("aria-expanded", "true");
  fill(
    byId("why-body"),
    explanation ? sections(explanation) : h("p.quiet", "This reply’s explanation has expired."),
  );
  if (wide.matches) panel.show();
  else panel.showModal();
  byId("why-body").scrollTop = 0;
}

export function closeWhy() {
  panel.close();
  release();
}

function release() {
  opener?.setAttribute("aria-expanded", "false");
  opener = null;
}

panel.addEventListener("close", () => panel.open || release());
wide.addEventListener("change", closeWhy);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector(":modal")) closeWhy();
});

const section = (title, ...body) => h("section", h("h3.eyebrow", title), body);
const chips = (shares) =>
  h(
    "ul.chips",
    shares.map(([name, share]) => h("li", `${name} `, h("span.figure", percent(share)))),
  );
const notable = (shares) => Object.entries(shares).filter(([, share]) => share >= NOTABLE);

function sections(explanation) {
  const { verdict, notes, degraded } = explanation;
  const known = knew(explanation.memory);
  const feelings = notable(explanation.affect);
  const remarks = [...notes, degraded].filter(Boolean);
  return [
    section("What it heard", heard(explanation)),
    section(
      "What it privately thought",
      verdict ? thought(verdict) : h("p", "There was nothing here to judge."),
      feelings.length > 0 && [
        h("p.quiet", "The character’s feelings toward you:"),
        chips(feelings),
      ],
    ),
    section("How it could have begun", candidates(explanation, tones[explanation.tone])),
    known.length > 0 &&
      section(
        "What it knew about you",
        h(
          "ul.points",
          known.map((each) => h("li", each)),
        ),
        h("p.quiet", "This shapes the wording. The verdict is formed without it."),
      ),
    remarks.length > 0 &&
      section(
        "Also",
        h(
          "ul.points",
          remarks.map((each) => h("li", each)),
        ),
      ),
  ];
}

function heard({ listener, metaphor }) {
  const { emotions, upset, hostility, jab } = listener;
  const readings = jab ? { banter: jab.banter, complaint: jab.complaint, abuse: jab.abuse } : {};
  return [
    h("p", listener.summary),
    chips(notable({ ...emotions, upset, hostility, ...readings })),
    metaphor && [
      h("p", `It took “${metaphor.vehicle}” as a figure of speech for ${metaphor.topic}, meaning:`),
      chips(Object.entries(metaphor.features)),
    ],
  ];
}

function thought({
  distribution,
  source,
  reason,
  quote,
  fixed,
  remains,
  ignored,
  state,
  confident,
}) {
  const labelled = (label, text) => (text ? h("p", h("strong", `${label}: `), text) : null);
  return [
    h(
      "div.verdict",
      h(
        "p",
        h("strong", confident ? capital(STATES[state]) : "Unsure"),
        " ",
        h("span.quiet", SOURCES[source]),
      ),
      h(
        "dl.odds",
        distribution.map((share, each) =>
          h("div", h("dt", capital(STATES[each])), h("dd", meter(share), percent(share))),
        ),
      ),
    ),
    reason ? h("p", { dir: "auto" }, reason) : null,
    quote ? h("blockquote", { dir: "auto" }, quote) : null,
    labelled("Fixed", fixed),
    labelled("Still to fix", remains),
    ignored.map((instruction) => labelled("An instruction that it set aside", `“${instruction}”`)),
  ];
}

function knew({ facts, recalled, traits, mood, length }) {
  const style = Object.entries(traits).map(([name, value]) => `${name} ${percent(value)}`);
  return [
    ...facts.map(capital),
    ...recalled.map(
      ({ role, text, time }) => `${role === "user" ? "You" : "It"} said on ${day(time)}: “${text}”`,
    ),
    mood && `You had seemed ${mood}.`,
    length && `You asked for ${length} replies.`,
    style.length && `Your traits: ${style.join(", ")}.`,
  ].filter(Boolean);
}
