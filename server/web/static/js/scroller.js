// Follows a growing reply, unless the reader has scrolled up.

import { byId } from "./dom.js";

const NEAR_PIXELS = 48;
const scroller = byId("scroller");
let following = false;
let lastTop = 0;

const distance = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;

function settle() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  byId("latest").hidden = distance() < NEAR_PIXELS || !scroller.querySelector(".thread");
}

const sizes = new ResizeObserver(settle);

export function display(element, { follow }) {
  if (scroller.firstChild === element) return;
  scroller.replaceChildren(element);
  scroller.scrollTop = 0;
  following = follow;
  sizes.disconnect();
  sizes.observe(element);
  sizes.observe(scroller);
}

export function goToLatest() {
  following = true;
  settle();
}

scroller.addEventListener("scroll", () => {
  if (scroller.scrollTop < lastTop) following = distance() < 2;
  else if (distance() < NEAR_PIXELS && scroller.querySelector(".thread")) following = true;
  settle();
});

byId("latest").addEventListener("click", () => {
  goToLatest();
  scroller.focus();
});
