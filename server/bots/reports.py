"""An explanation, and what is held about a person, laid out for a chat message."""

import re
from collections.abc import Iterable, Iterator

from agent.explanation import STATE_NAMES, Candidate, Explanation, Verdict
from persona.audience import may_repeat
from persona.dossier import About

_LONGEST_QUOTE = 300
_MARKUP = re.compile(r"[\\`*_~|\[\]<>#]")


def literal(text: str) -> str:
    """Someone else's words, on one line, with no effect on the layout."""
    text = " ".join(text.split())
    clipped = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
    return _MARKUP.sub(r"\\\g<0>", clipped)


def why(explanation: Explanation) -> str:
    memory, verdict = explanation.memory, explanation.verdict
    knew = [*memory.facts, *(f"“{each.text}”" for each in memory.recalled)]
    if memory.mood:
        knew.append(f"You have seemed {memory.mood} lately.")
    meant = []
    if metaphor := explanation.metaphor:
        meant.append(f"{metaphor.topic} as {metaphor.vehicle}: {', '.join(metaphor.features)}")
    ranked = sorted(explanation.candidates, key=lambda each: -each.utilities.total)
    judged = verdict is not None
    return _sections(
        ("What I heard", [explanation.listener.summary]),
        ("Metaphor", meant),
        ("What I remembered", knew),
        ("My verdict", _verdict(verdict) if verdict else ["There was nothing to judge."]),
        ("How I chose to open", [_candidate(c, judged) for c in ranked if c.chosen]),
        ("What I did not say", [_candidate(c, judged) for c in ranked if not c.chosen]),
        ("Tone", [f"{explanation.tone}, as {explanation.character}"]),
        ("Notes", [*explanation.notes, *filter(None, [explanation.degraded])]),
    )


def about(held: About, audience: str) -> str:
    """Only the facts that may be repeated to this audience are spelled out."""
    facts = [str(fact) for fact in held.facts if may_repeat(fact.audience, audience)]
    if elsewhere := len(held.facts) - len(facts):
        facts.append(f"{elsewhere} told to me in private elsewhere. Ask there, or use export.")
    words = {True: "on", False: "off", None: "auto"}
    chosen = held.choices.model_dump(include={"tone", "length", "teasing"})
    traits = {name: trait.value for name, trait in held.traits.items() if trait.value is not None}
    profile = (
        f"On, with {held.message_count:,} messages." if held.choices.memory else "None is kept."
    )
    return _sections(
        ("Profile", [profile]),
        ("Facts", facts),
        ("Mood", filter(None, [held.mood.word])),
        ("Style, from 0 to 1", [f"{name} {value:.2f}" for name, value in traits.items()]),
        ("Choices", [", ".join(f"{name} {words.get(v, v)}" for name, v in chosen.items())]),
    )


def _verdict(verdict: Verdict) -> Iterator[str]:
    doubt = "" if verdict.confident else " I was not sure."
    yield f"{STATE_NAMES[verdict.state].capitalize()}: {verdict.expected:.1f} of 3.{doubt}"
    yield from filter(None, [verdict.reason, verdict.quote and f"About: “{verdict.quote}”"])
    if verdict.source == "held":
        yield "It stands from earlier."


def _candidate(candidate: Candidate, judged: bool) -> str:
    comes_across = f" It comes across as {STATE_NAMES[round(candidate.conveyed)]}." * judged
    return f"“{candidate.text[:160]}”{comes_across} {candidate.rejected_because or ''}"


def _sections(*sections: tuple[str, Iterable[str]]) -> str:
    bodies = {title: [f"• {literal(line)}" for line in lines] for title, lines in sections}
    return "\n".join("\n".join([f"**{title}**", *body]) for title, body in bodies.items() if body)
