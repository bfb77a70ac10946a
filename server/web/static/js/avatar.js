// A character's initial, in a colour of its own.

import { h } from "./dom.js";

const FIRST_HUE = 180;
// The golden angle keeps any number of neighbours apart.
const STEP = 137.5;
let names = [];

export function useCharacters(characters) {
  names = characters.map(({ name }) => name);
}

export function avatar(name) {
  const hue = FIRST_HUE + STEP * names.indexOf(name);
  return h("span.avatar", { "aria-hidden": "true", "--hue": hue }, [...name][0].toUpperCase());
}
