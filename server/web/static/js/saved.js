// What the browser holds. Text lasts as long as the tab; only preferences outlive it.

/** A browser may refuse storage, or run out of it. Values then last until the page is left. */
function shelf(storage) {
  const held = new Map();
  const attempt = (work) => {
    try {
      return work(storage());
    } catch {
      return null;
    }
  };
  return {
    get: (name) => held.get(name) ?? attempt((it) => it.getItem(`tactful:${name}`)) ?? "",
    set(name, value) {
      held.set(name, value);
      attempt((it) => it[value ? "setItem" : "removeItem"](`tactful:${name}`, value));
    },
    clear() {
      held.clear();
      attempt((it) => {
        for (const key of Object.keys(it)) if (key.startsWith("tactful:")) it.removeItem(key);
      });
    },
  };
}

export const inTab = shelf(() => sessionStorage);
export const inBrowser = shelf(() => localStorage);
