// Mood after each message. Points are evenly spaced, as people write in bursts.

import { h, svg } from "./dom.js";
import { capital, counted, minute, percent } from "./words.js";

const SERIES = [
  ["arousal", "How agitated"],
  ["valence", "How pleasant"],
];
const MOST_DOTS = 40;

export function moodChart(moments) {
  if (!moments.length) return h("p.empty", "A chart appears here once you have written something.");
  const x = (place) => `${moments.length === 1 ? 50 : (100 * place) / (moments.length - 1)}%`;
  const y = (share) => `${100 * (1 - share)}%`;
  const when = (moment) => minute(moment.time * 1000);
  const feeling = ({ mood, emotion }) => capital(mood ? `${mood}, with ${emotion}` : emotion);

  const series = ([key]) =>
    svg(
      `g.${key}`,
      moments.slice(1).map((moment, before) =>
        svg("line", {
          x1: x(before),
          y1: y(moments[before][key]),
          x2: x(before + 1),
          y2: y(moment[key]),
        }),
      ),
      moments.map((moment, place) =>
        svg(
          "circle",
          { cx: x(place), cy: y(moment[key]), r: moments.length > MOST_DOTS ? 1.5 : 3.5 },
          svg("title", `${when(moment)}: ${feeling(moment)}`),
        ),
      ),
    );
  const rule = (share) => svg("line.rule", { x1: 0, x2: "100%", y1: y(share), y2: y(share) });
  const row = (moment) =>
    h(
      "tr",
      [when(moment), feeling(moment), percent(moment.valence), percent(moment.arousal)].map(
        (cell) => h("td", cell),
      ),
    );

  const label = `Your mood over ${counted(moments.length, "message")}. The table below has the figures.`;
  return [
    h(
      "figure.mood",
      h(
        "div.scale",
        { "aria-hidden": "true" },
        ["High", "Neutral", "Low"].map((it) => h("span", it)),
      ),
      svg("svg", { role: "img", "aria-label": label }, [0, 0.5, 1].map(rule), SERIES.map(series)),
      h("div.times", h("span", when(moments[0])), h("span", when(moments.at(-1)))),
      h(
        "figcaption",
        SERIES.toReversed().map(([key, name]) => h(`span.${key}`, name)),
      ),
    ),
    h(
      "details",
      h("summary", "Show as a table"),
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            ["When", "Feeling", "Pleasant", "Agitated"].map((it) => h("th", it)),
          ),
        ),
        h("tbody", moments.toReversed().map(row)),
      ),
    ),
  ];
}
