// Building the page. Text only ever enters it as text, except through `setMarkdown`.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {title, onclick}, ...children)`. Null and false are left out. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function build(element, classes, rest) {
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (present(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

const present = (value) => value !== null && value !== undefined && value !== false;

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** Fill it again, and keep the keyboard on the control that has the same `data-place`. */
export function refill(element, ...children) {
  const place = element.contains(document.activeElement) && document.activeElement.dataset.place;
  fill(element, children);
  if (place) element.querySelector(`[data-place="${CSS.escape(place)}"]`)?.focus();
}

export const icon = (name) =>
  svg("svg", { "aria-hidden": "true" }, svg("use", { href: `#icon-${name}` }));

export const iconButton = (name, label, attributes) =>
  h(
    "button.icon",
    { type: "button", "aria-label": label, title: label, ...attributes },
    icon(name),
  );

// The Content-Security-Policy allows this one way of turning a string into elements.
const markdown = globalThis.trustedTypes?.createPolicy("markdown", { createHTML: (html) => html });

/** Only for HTML that the server rendered from Markdown. */
export function setMarkdown(element, html) {
  element.innerHTML = markdown ? markdown.createHTML(html) : html;
  return element;
}

export const meter = (share) =>
  h("span.meter", { "aria-hidden": "true", "--share": Math.min(Math.max(share, 0), 1) });
