// Numbers and names, as people read them.

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const percent = (share) => `${Math.round(share * 100)}%`;

export const figure = (value) => (Math.round(value * 100) / 100 + 0).toFixed(2).replace("-", "−");

export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const day = (time) => new Date(time).toLocaleDateString([], { dateStyle: "medium" });

export const minute = (time) =>
  new Date(time).toLocaleString([], {
    day: "numeric",
    month: "short",
    hour: "numeric",
    minute: "2-digit",
  });

export const STATES = ["terrible", "bad", "good", "amazing"];
