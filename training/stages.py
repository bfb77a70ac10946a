"""The pipeline: stages in order, each of which leaves one file in the run folder."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch

from training import mix
from training.batches import item
from training.calibrate import calibrate
from training.encoder import GAIN, Encoder, base_tokenizer
from training.export import export
from training.fit import Schedule, fit, predict, save
from training.public import PublicData
from training.written import feedback, written

log = logging.getLogger(__name__)

STAGES = ("anchor", "broad", "final", "polish", "calibrate", "export")


@dataclass(frozen=True)
class Run:
    public: PublicData
    folder: Path
    weights: Path
    broad_steps: int
    final_steps: int
    polish_steps: int

    def forget(self, stage: str) -> None:
        """Drop what this stage and the later ones made, so that they run again."""
        for name in STAGES[STAGES.index(stage) :]:
            self._result(name).unlink(missing_ok=True)
            self._checkpoint(name).unlink(missing_ok=True)

    def complete(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        torch.set_num_threads(1)
        torch.manual_seed(0)
        for stage in STAGES:
            if not self._result(stage).exists():
                log.info("stage: %s", stage)
                save(getattr(self, stage)(), self._result(stage))
                self._checkpoint(stage).unlink(missing_ok=True)

    def anchor(self) -> object:
        """The base model's embeddings, which training stays near so that cosines keep meaning."""
        small_talk = Random(0).sample(self.public.small_talk("train"), 3500)
        found = {e.text: v for e, _, v in predict(Encoder(), written("train") + small_talk)}
        vectors = torch.stack(list(found.values()))
        mean = vectors.mean(0)
        return {"centre": mean / GAIN, "texts": list(found), "embeddings": vectors - mean}

    def broad(self) -> object:
        encoder = Encoder()
        encoder.centre.copy_(torch.load(self._result("anchor"))["centre"])
        return self._fit("broad", encoder, mix.BROAD, Schedule(self.broad_steps, 1, 0.5))

    def final(self) -> object:
        schedule = Schedule(self.final_steps, 0.55, 0)
        return self._fit("final", self._encoder("broad"), mix.FINAL, schedule)

    def polish(self) -> object:
        schedule = Schedule(self.polish_steps, 0.2, 0)
        return self._fit("polish", self._encoder("final"), mix.POLISH, schedule)

    def calibrate(self) -> object:
        encoder = self._encoder("polish")
        public = [e for each in self.public.labelled("dev").values() for e in each]
        calibrate(encoder, public + written("dev") + feedback("dev"))
        return encoder.state_dict()

    def export(self) -> object:
        return {"bytes": export(self._encoder("calibrate"), self.weights)}

    def _fit(
        self, stage: str, encoder: Encoder, shares: Mapping[str, int], schedule: Schedule
    ) -> object:
        anchor = torch.load(self._result("anchor"))
        embeddings = dict(zip(anchor["texts"], anchor["embeddings"].numpy(), strict=True))
        seed = STAGES.index(stage)
        tokenizer, draw = base_tokenizer().compile(), Random(seed)
        examples = mix.examples(self.public, shares, seed)
        items = (item(example, tokenizer, draw, embeddings) for example in examples)
        fit(encoder, items, schedule, self._checkpoint(stage))
        return encoder.state_dict()

    def _encoder(self, stage: str) -> Encoder:
        encoder = Encoder()
        encoder.load_state_dict(torch.load(self._result(stage)))
        return encoder

    def _result(self, stage: str) -> Path:
        return self.folder / f"{stage}.pt"

    def _checkpoint(self, stage: str) -> Path:
        return self.folder / f"{stage}.checkpoint"
