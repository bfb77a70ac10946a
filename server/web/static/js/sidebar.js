// The list of conversations: always there on a wide screen, a drawer on a narrow one.

import { byId, h, iconButton, refill } from "./dom.js";

const DAY = 24 * 3600 * 1000;
const sidebar = byId("sidebar");
const drawer = byId("drawer");
const wide = matchMedia("(min-width: 860px)");

function arrange() {
  drawer.close();
  if (wide.matches) drawer.after(sidebar);
  else drawer.append(sidebar);
}

wide.addEventListener("change", arrange);
arrange();
byId("open-sidebar").addEventListener("click", () => drawer.showModal());

export function closeDrawer() {
  drawer.close();
}

/** `conversations` are newest first. */
export function list(conversations, current, { remove }) {
  const row = ({ id, title, unkept }) =>
    h(
      "li",
      h(
        "a",
        {
          href: `#c=${id}`,
          dir: "auto",
          title,
          "aria-current": id === current && "page",
          "data-place": id,
          onclick: closeDrawer,
        },
        title,
      ),
      iconButton("delete", `Delete “${title}”`, {
        "data-place": `delete ${id}`,
        onclick: () => remove(id, title, unkept),
      }),
    );
  const groups = Map.groupBy(conversations, (each) =>
    each.unkept ? "Not kept" : age(each.updated),
  );
  refill(
    byId("conversations"),
    [...groups].map(([name, group]) => [h("h2.eyebrow", name), h("ul", group.map(row))]),
    !conversations.length && h("p.quiet", "Your conversations will appear here."),
  );
}

function age(updated) {
  const days = Math.ceil((new Date().setHours(0, 0, 0, 0) - new Date(updated)) / DAY);
  if (days <= 0) return "Today";
  if (days === 1) return "Yesterday";
  return days <= 7 ? "This past week" : "Earlier";
}
