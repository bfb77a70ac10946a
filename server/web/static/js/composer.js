// The message box. It shows one thread's draft, and sends it.

import { announce } from "./dialogs.js";
import { byId } from "./dom.js";
import { counted } from "./words.js";

const box = byId("message");
const note = byId("composer-note");
const touch = matchMedia("(pointer: coarse)");
let shown = null;

/** `note` is the line under the box; `closed` means that the thread cannot be continued. */
export function compose(thread, { name, longest, note, closed }) {
  shown = { thread, longest, note, closed };
  if (box.value !== thread.draft) box.value = thread.draft;
  box.placeholder = closed ? "This conversation is read-only" : `Message ${name}`;
  box.disabled = closed;
  const onButton = [byId("send"), byId("stop")].includes(document.activeElement);
  byId("send").hidden = thread.busy;
  byId("stop").hidden = !thread.busy;
  if (onButton) focusComposer();
  refresh();
}

/** Not on a phone, where the keyboard would cover what there is to read. */
export function focusComposer() {
  if (!touch.matches) box.focus();
}

const excess = () => [...box.value].length - shown.longest;

function refresh() {
  const over = excess();
  note.textContent =
    over > 0
      ? `That is ${counted(over, "character")} over the limit of ${shown.longest.toLocaleString()}.`
      : shown.note;
  note.classList.toggle("problem", over > 0);
  byId("send").disabled = shown.closed || over > 0 || !box.value.trim();
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

box.addEventListener("input", () => {
  shown.thread.draft = box.value;
  refresh();
});

box.addEventListener("keydown", (event) => {
  // Safari reports the Enter that ends a composition with code 229, after it has ended.
  if (event.isComposing || event.keyCode === 229) return;
  if (event.key === "Escape" && shown.thread.busy) {
    event.stopPropagation();
    shown.thread.stop();
  }
  const sends = event.ctrlKey || event.metaKey || !(event.shiftKey || touch.matches);
  if (event.key === "Enter" && sends) {
    event.preventDefault();
    byId("composer").requestSubmit();
  }
});

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (excess() > 0) announce(note.textContent);
  else shown.thread.send();
});

// The two buttons take turns in one place, so the second half of a double click hits the other.
byId("stop").addEventListener("click", ({ detail }) => detail > 1 || shown.thread.stop());
byId("send").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
byId("skip").addEventListener("click", () => box.focus());
