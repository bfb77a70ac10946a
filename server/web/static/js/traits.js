// Traits as they are estimated, on sliders that let the visitor say otherwise.

import { h } from "./dom.js";
import { capital, percent } from "./words.js";

const ENDS = {
  wordiness: ["Brief", "Wordy"],
  formality: ["Casual", "Formal"],
  directness: ["Roundabout", "Direct"],
  openness: ["Practical", "Curious"],
  conscientiousness: ["Spontaneous", "Organised"],
  extraversion: ["Reserved", "Outgoing"],
  agreeableness: ["Challenging", "Accommodating"],
  neuroticism: ["Steady", "Sensitive"],
};

/** `state(name, value)` records what they say. A value of undefined withdraws it. */
export function traits({ traits: known, choices }, state) {
  return Object.entries(known).map(([name, { value, error, source }]) => {
    const [low, high] = ENDS[name] ?? ["Low", "High"];
    const status = {
      unknown: "Not known yet",
      estimated: `Estimated at ${percent(value)} ± ${Math.round(error * 100)}`,
      stated: `You said ${percent(value)}`,
    }[source];
    const slider = h("input", {
      type: "range",
      min: 0,
      max: 100,
      step: 5,
      value: Math.round((value ?? 0.5) * 100),
      "aria-label": `${capital(name)}, from ${low} to ${high}`,
      "aria-describedby": `trait-${name}`,
      "data-place": name,
      onchange: () => state(name, slider.valueAsNumber / 100),
    });
    const clear = () => {
      slider.focus();
      state(name, undefined);
    };
    return h(
      `div.trait.${source}`,
      h(
        "p",
        h("strong", capital(name)),
        h("span.quiet", { id: `trait-${name}` }, status),
        name in choices.traits &&
          h("button.plain", { "aria-label": `Clear ${name}`, onclick: clear }, "Clear"),
      ),
      slider,
      h("p.quiet", { "aria-hidden": "true" }, h("span", low), h("span", high)),
    );
  });
}
