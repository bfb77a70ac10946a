"""One run: read the files, hold the conversations, score them all."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path

from agent.errors import AgentError
from evaluation.cache import CallCache, fingerprint
from evaluation.conversing import Failure, play
from evaluation.dialogue import Dialogue
from evaluation.files import write_text
from evaluation.metrics import Scored, Scorer
from evaluation.metrics.consistency import Consistency, FactChecker
from evaluation.metrics.heads import load_heads
from evaluation.record import Description, RunRecord
from evaluation.results import Results
from evaluation.scenarios import Scenario
from evaluation.targets import Target
from evaluation.thresholds import Threshold
from persona.characters import Character, CharacterError, load_characters
from reading import Reader, ReadingError
from tactful.errors import TactfulError
from tactful.eval.connecting import Connector, throwaway_services
from tactful.eval.display import progress
from tactful.eval.entrants import Entrant, entrants_for
from tactful.eval.specs import Spec
from tactful.settings import Settings, load_settings
from tactful.wiring import Services, Wiring


@dataclass(frozen=True)
class Options:
    scenarios: Sequence[Scenario]
    chose_scenarios: bool
    repeats: int
    max_tokens: int
    jobs: int
    out: Path
    fresh: bool


def run(targets: Sequence[str], options: Options, thresholds: Sequence[Threshold]) -> Results:
    """All that can be checked without a model is checked before one is started."""
    settings = load_settings()
    try:
        characters = load_characters(settings.characters_dir)
        entrants = entrants_for([Spec.parse(target) for target in targets], characters)
        for threshold in thresholds:
            threshold.applies_to([entrant.name for entrant in entrants])
        if options.chose_scenarios and all(each.spec.kind == "file" for each in entrants):
            raise TactfulError("--scenarios and --only do not apply to a file of transcripts.")
        # This also shows early that the folder can be written to.
        write_text(options.out / "cache" / ".gitignore", "*\n")
        needed = any(entrant.needs_own_model(characters) for entrant in entrants)
        with throwaway_services(settings) if needed else nullcontext() as services:
            return asyncio.run(_Run(entrants, options, settings, characters, services).results())
    except (AgentError, CharacterError, ReadingError) as error:
        raise TactfulError(str(error)) from error


class _Run:
    def __init__(
        self,
        entrants: Sequence[Entrant],
        options: Options,
        settings: Settings,
        characters: Mapping[str, Character],
        services: Services | None,
    ) -> None:
        self._entrants = entrants
        self._options = options
        self._settings = settings
        self._characters = characters
        self._services = services
        self._cache = CallCache(options.out / "cache", fresh=options.fresh)
        self._reader = Reader()
        self._heads = load_heads()

    async def results(self) -> Results:
        async with AsyncExitStack() as stack:
            services, tokens = self._services, self._options.max_tokens
            wiring = await stack.enter_async_context(Wiring(services)) if services else None
            connector = Connector(stack, self._settings, self._characters, tokens, services, wiring)
            live = {
                entrant.name: await connector.connect(entrant.spec)
                for entrant in self._entrants
                if entrant.spec.kind != "file"
            }
            checker = FactChecker(wiring.model, self._cache) if wiring else None
            record = await asyncio.to_thread(self._record, live, checker)
            dialogues, failures = await self._dialogues(live)
            scored = await self._scored(dialogues, checker)
        scenarios = self._options.scenarios if live else ()
        return Results(record, scored, scenarios, failures, self._remarks())

    async def _dialogues(self, live: Mapping[str, Target]) -> tuple[list[Dialogue], list[Failure]]:
        options, dialogues, failures = self._options, list[Dialogue](), []
        turns = options.repeats * sum(len(scenario.turns) for scenario in options.scenarios)
        embedded = self._services and self._services.model.embedded
        for entrant in self._entrants:
            dialogues += entrant.dialogues
            if target := live.get(entrant.name):
                # The embedded model takes one call at a time, and remembers only the last prompts.
                at_once = 1 if embedded and entrant.spec.kind != "endpoint" else options.jobs
                with progress(entrant.name, turns) as advance:
                    held, failed = await play(
                        entrant.name,
                        target,
                        options.scenarios,
                        self._cache,
                        repeats=options.repeats,
                        at_once=at_once,
                        advance=advance,
                    )
                dialogues += held
                failures += failed
        return dialogues, failures

    async def _scored(
        self, dialogues: Sequence[Dialogue], checker: FactChecker | None
    ) -> list[Scored]:
        consistency = Consistency(self._reader, self._characters, checker)
        scorer, scored = Scorer(self._reader, self._heads, consistency), []
        with progress("Scoring", sum(len(each.exchanges) for each in dialogues)) as advance:
            for dialogue in dialogues:
                scored.append(await scorer.score(dialogue))
                advance(len(dialogue.exchanges))
        return scored

    def _record(self, live: Mapping[str, Target], checker: FactChecker | None) -> RunRecord:
        options = self._options
        settings: Description = {
            "heads": fingerprint(self._heads)[:12],
            "fact_checker": checker.model.name if checker else None,
        }
        if live:
            settings |= {
                "scenarios": fingerprint(options.scenarios)[:12],
                "repeats": options.repeats,
            }
        targets = {
            each.name: live[each.name].description if each.name in live else each.describe_file()
            for each in self._entrants
        }
        return RunRecord(reader=self._reader.version, settings=settings, targets=targets)

    def _remarks(self) -> list[str]:
        remarks = [
            f"{each.name}: messages left out for having no text or no reply: {each.unpaired}."
            for each in self._entrants
            if each.unpaired
        ]
        if hits := self._cache.hits:
            total = hits + self._cache.misses
            remarks.append(f"{hits} of {total} answers came from the cache. --fresh asks again.")
        if self._heads.reader != self._reader.version:
            remarks.append(
                "Empathy and agreeableness were fitted to other weights of the reader. "
                "docs/evaluation.md says how to fit them again."
            )
        return remarks
