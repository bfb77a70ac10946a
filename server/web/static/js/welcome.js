// A conversation with nothing in it yet.

import { avatar } from "./avatar.js";
import { fill, h, setMarkdown } from "./dom.js";

const STARTERS = [
  ["Get an honest opinion", "What do you think of this? Be honest.\n\n"],
  ["Test a plan", "Is this a good plan? "],
  ["Talk something through", "Something has been on my mind: "],
];

export function welcome(characters, chosen, { choose, start }) {
  const greeting = h("div.greeting");
  const greet = ({ name, greeting: html }) =>
    fill(
      greeting,
      avatar(name),
      html ? setMarkdown(h("div.prose"), html) : h("div.prose", h("p", `Say hello to ${name}.`)),
    ).classList.toggle("long", html.length > 200);
  greet(characters.find(({ id }) => id === chosen));

  const card = (character) =>
    h(
      "label.character",
      h("input", {
        type: "radio",
        name: "character",
        checked: character.id === chosen,
        onchange() {
          greet(character);
          choose(character.id);
        },
      }),
      avatar(character.name),
      h("span", h("strong", character.name), " ", h("span.quiet", character.description)),
    );

  return h(
    "div.welcome",
    greeting,
    h(
      "div.starters",
      STARTERS.map(([label, text]) => h("button", { onclick: () => start(text) }, label)),
    ),
    characters.length > 1 &&
      h("fieldset", h("legend.eyebrow", "Talk to"), h("div.characters", characters.map(card))),
  );
}
