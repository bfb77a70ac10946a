// Light, dark, or as the system has it. It runs before the first paint.

import { inBrowser } from "./saved.js";

const THEMES = ["", "light", "dark"];

function apply() {
  document.documentElement.dataset.theme = inBrowser.get("theme");
  document.querySelector("#theme span").textContent =
    `Theme: ${inBrowser.get("theme") || "system"}`;
}

document.getElementById("theme").addEventListener("click", () => {
  inBrowser.set("theme", THEMES[(THEMES.indexOf(inBrowser.get("theme")) + 1) % THEMES.length]);
  apply();
});
apply();
