// The openings that were weighed, and the sliders that weigh them again.

import { announce } from "./dialogs.js";
import { fill, h, meter } from "./dom.js";
import { COST, rank, TERMS } from "./ranking.js";
import { figure, STATES } from "./words.js";

const HEAVIEST = 5;
const still = matchMedia("(prefers-reduced-motion: reduce)");

export function candidates({ candidates: all, verdict, tone }, usual) {
  const weights = { ...usual };
  const cards = new Map(all.map((candidate) => [candidate, card(candidate, verdict)]));
  const list = h("ol.candidates");
  const sliders = TERMS.map((term) => slider(term, weights, update));
  const reset = h("button.plain", { onclick: restore }, `Reset to ${tone}`);
  let winner = null;

  function update() {
    const moved = TERMS.some(({ key }) => weights[key] !== usual[key]);
    const ranked = rank(all, weights);
    for (const each of ranked) cards.get(each.candidate).update(each, moved);
    reorder(
      list,
      ranked.map(({ candidate }) => cards.get(candidate).element),
    );
    reset.classList.toggle("unneeded", !moved);
    const top = ranked.find(({ first }) => first)?.candidate;
    if (winner && top !== winner) announce(`Now first: ${top.text}`);
    winner = top;
  }

  function restore() {
    Object.assign(weights, usual);
    for (const each of sliders) each.show();
    sliders[0].element.control.focus();
    update();
  }

  update();
  return [
    h(
      "div.weights",
      { role: "group", "aria-label": "Weights" },
      sliders.map(({ element }) => element),
      h("p.quiet", "Slide to see what would have won.", reset),
    ),
    list,
    h(
      "p.quiet",
      "Longer bars are better, except for cost. An opening that misleads, dodges or is hostile " +
        "is ruled out before any weight counts, so no slider brings it back.",
    ),
    h(
      "details.figures",
      h("summary", "Show the figures"),
      h(
        "p.quiet",
        "A total is each figure times its weight, less the cost. Honesty and self-presentation " +
          "are log probabilities, so 0 is the best that they can be.",
      ),
    ),
  ];
}

function slider({ key, label }, weights, changed) {
  const value = h("span.figure", { "aria-hidden": "true" });
  const input = h("input", { type: "range", min: 0, max: HEAVIEST, step: 0.1 });
  const show = () => {
    input.value = weights[key];
    input.style.setProperty("--share", weights[key] / HEAVIEST);
    value.textContent = weights[key].toFixed(1);
  };
  input.addEventListener("input", () => {
    weights[key] = input.valueAsNumber;
    show();
    changed();
  });
  show();
  return { element: h(`label.weight.${key}`, h("span", label), value, input), show };
}

function card(candidate, verdict) {
  const [head, why] = [h("div.standing"), h("p.reason")];
  const bar = ({ key, label, share }) => {
    const utility = candidate.utilities[key];
    return h(
      `div.${key}`,
      h("dt", label),
      h("dd", meter(share(utility)), h("span.exact", figure(utility))),
    );
  };
  const element = h(
    "li.candidate",
    head,
    h("blockquote", { dir: "auto" }, candidate.text),
    why,
    h("dl.utilities", [...TERMS, COST].map(bar)),
  );

  function update({ total, first, reason }, moved) {
    let standing = candidate.acceptable ? "Outscored" : "Ruled out";
    if (first) standing = moved && !candidate.chosen ? "Would win" : "Chosen";
    else if (candidate.chosen) standing = "Was chosen";
    element.classList.toggle("first", first);
    element.classList.toggle("out", !candidate.acceptable);
    fill(
      head,
      h("span.badge", standing),
      verdict && h("span.quiet", `Comes across as ${STATES[Math.round(candidate.conveyed)]}`),
      h("span.figure", `Total ${figure(total)}`),
    );
    why.textContent = reason;
    why.hidden = !reason;
  }
  return { element, update };
}

/** Cards glide to their new places, so that the eye can follow them. */
function reorder(list, elements) {
  if (elements.every((element, place) => list.children[place] === element)) return;
  const tops = elements.map((element) => element.offsetTop);
  fill(list, elements);
  if (still.matches || !list.isConnected) return;
  elements.forEach((element, place) => {
    const translate = [`0 ${tops[place] - element.offsetTop}px`, "0 0"];
    element.animate({ translate }, { duration: 220, easing: "ease-out" });
  });
}
