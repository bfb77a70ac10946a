// Panels, questions and passing remarks.

import { byId } from "./dom.js";

for (const dialog of document.querySelectorAll("dialog")) {
  // Where the press began, so that dragging a slider past the edge closes nothing.
  let pressedOutside = false;
  dialog.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    pressedOutside = x < left || x > right || y < top || y > bottom;
  });
  dialog.addEventListener("click", ({ target }) => {
    if (target.closest("[data-close]") || (target === dialog && pressedOutside)) dialog.close();
  });
}

export function confirm(title, detail, action) {
  const dialog = byId("confirm");
  byId("confirm-title").textContent = title;
  byId("confirm-detail").textContent = detail;
  byId("confirm-yes").textContent = action;
  byId("confirm-yes").onclick = () => dialog.close("yes");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

/** Tell a screen reader. */
export function announce(text) {
  const announcer = byId("announcer");
  const home = topmost();
  if (announcer.parentNode !== home) home.append(announcer);
  announcer.textContent = text;
}

let fading;

export function toast(text) {
  const element = byId("toast");
  topmost().append(element);
  element.textContent = text;
  element.hidden = false;
  announce(text);
  clearTimeout(fading);
  fading = setTimeout(() => (element.hidden = true), 2000 + 50 * text.length);
}

// All that lies outside a modal dialog is inert, live regions included.
const topmost = () => [...document.querySelectorAll(":modal")].at(-1) ?? document.body;
