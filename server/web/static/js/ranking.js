// The speaker's last step, for any weights: the highest total among acceptable candidates wins.

/** `share` places a utility on a bar. Two of them are log probabilities. */
export const TERMS = [
  { key: "informativity", label: "Honesty", share: Math.exp, wins: "is clearer" },
  { key: "social", label: "Kindness", share: (u) => u, wins: "is warmer, or fits you better" },
  {
    key: "presentational",
    label: "Self-presentation",
    share: Math.exp,
    wins: "comes across as more honest, kind and in character",
  },
  { key: "teasing", label: "Playfulness", share: (u) => u, wins: "is more playful" },
];
export const COST = {
  key: "cost",
  label: "Cost",
  share: (u) => u,
  wins: "is shorter, fresher or closer to your mood and style",
};

/** Best first, each as `{candidate, total, first, reason}`. No weight lifts a floor. */
export function rank(candidates, weights) {
  const signed = { ...weights, cost: -1 };
  const part = ({ utilities }, { key }) => signed[key] * utilities[key];
  const terms = [...TERMS, COST];
  const ranked = candidates
    .map((candidate) => ({
      candidate,
      total: terms.reduce((sum, term) => sum + part(candidate, term), 0),
    }))
    .sort((a, b) => b.candidate.acceptable - a.candidate.acceptable || b.total - a.total);

  const reason = (loser) => {
    if (!loser.acceptable) return loser.rejected_because;
    const gap = (term) => part(ranked[0].candidate, term) - part(loser, term);
    const widest = terms.reduce((a, b) => (gap(b) > gap(a) ? b : a));
    return gap(widest) > 0 ? `The winner ${widest.wins}.` : "It ties with the winner.";
  };
  return ranked.map(({ candidate, total }, place) => {
    const first = place === 0 && candidate.acceptable;
    return { candidate, total, first, reason: first ? null : reason(candidate) };
  });
}
