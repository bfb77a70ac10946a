"""The agents of one run: one for each live target, and as many as a file of transcripts names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluation.cache import fingerprint
from evaluation.dialogue import Dialogue
from evaluation.metrics.consistency import has_facts
from evaluation.record import Description
from evaluation.transcripts import read_transcripts
from persona.characters import Character
from tactful.errors import TactfulError
from tactful.eval.specs import Spec

MOST_AGENTS = 24


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: Spec
    dialogues: Sequence[Dialogue] = ()
    """A file's."""
    unpaired: int = 0

    def needs_own_model(self, characters: Mapping[str, Character]) -> bool:
        played = {self.spec.character, *(each.character for each in self.dialogues)}
        return self.spec.kind in ("tactful", "model") or any(
            has_facts(character) for name, character in characters.items() if name in played
        )

    def describe_file(self) -> Description:
        return {
            "kind": "transcripts",
            "file": Path(self.spec.source).name,
            "character": self.spec.character,
            "digest": fingerprint([each.exchanges for each in self.dialogues])[:12],
        }


def entrants_for(specs: Sequence[Spec], characters: Mapping[str, Character]) -> list[Entrant]:
    entrants = []
    for spec in specs:
        if spec.character not in (None, *characters):
            raise TactfulError(f"character= must be one of: {', '.join(characters)}.")
        entrants += _in_file(spec) if spec.kind == "file" else [Entrant(spec.label, spec)]
    [(name, count)] = Counter(entrant.name for entrant in entrants).most_common(1)
    if count > 1:
        raise TactfulError(f"Two targets are called {name!r}. Add ,name=LABEL to one.")
    if len(entrants) > MOST_AGENTS:
        raise TactfulError(f"A run compares up to {MOST_AGENTS} agents, not {len(entrants)}.")
    return entrants


def _in_file(spec: Spec) -> list[Entrant]:
    """A file that names several agents is as many entrants."""
    by_agent: dict[str, list[Dialogue]] = {}
    for dialogue in read_transcripts(Path(spec.source)):
        by_agent.setdefault(dialogue.agent, []).append(dialogue)
    entrants = []
    for agent, held in by_agent.items():
        name = f"{spec.label}/{agent}" if agent and len(by_agent) > 1 else spec.label
        named = [replace(d, agent=name, character=spec.character or d.character) for d in held]
        unpaired = sum(each.unpaired for each in held)
        entrants.append(Entrant(name, spec, [each for each in named if each.exchanges], unpaired))
    return entrants
