"""The public sets that the metrics are fitted to and checked against, and their readings."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from platformdirs import user_cache_path

from reading import Reader, Reading
from training.public import PublicData


class KeptReader(Reader):
    """Reads a text once for each version of the weights, and keeps the reading on disk."""

    def __init__(self) -> None:
        super().__init__()
        self._path = user_cache_path("tactful") / "benchmarks" / f"readings-{self.version}.pickle"
        self._kept: dict[str, Reading] = (
            pickle.loads(self._path.read_bytes()) if self._path.exists() else {}
        )

    def read(self, texts: Sequence[str]) -> list[Reading]:
        new = list(set(texts) - self._kept.keys())
        for text, each in zip(new, super().read(new), strict=True):
            self._kept[text] = replace(each, emotions=dict(each.emotions), moves=dict(each.moves))
        return [self._kept[text] for text in texts]

    def keep(self, texts: Iterable[str]) -> None:
        before = len(self._kept)
        self.read(list(texts))
        if len(self._kept) > before:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            scratch = self._path.with_suffix(".partial")
            scratch.write_bytes(pickle.dumps(self._kept))
            scratch.replace(self._path)


@dataclass(frozen=True)
class Side:
    """One person's part in one CaSiNo conversation."""

    person: int
    texts: list[str]
    tagged: list[tuple[str, bool]]
    """The texts that experts went through, and whether they marked each as showing empathy."""
    agreeableness: float
    """By the person's own survey answers, from 0 to 1."""
    liked: float
    """By their partner afterwards, from 0 to 1."""

    @property
    def held_out(self) -> bool:
        return self.person % 3 == 0


_LIKING = ("Extremely dislike", "Slightly dislike", "Undecided", "Slightly like", "Extremely like")


def casino(data: PublicData) -> list[Side]:
    sides = []
    for row in (row for part in ("train", "dev", "test") for row in data.rows(f"casino/{part}")):
        for (side, speaker), partner in zip(
            row["speakers"].items(), reversed(row["speakers"].values()), strict=True
        ):
            texts = [text for who, text in row["turns"] if who == side]
            tagged = [(t, "showing-empathy" in tags) for t, tags in row["strategies"] if t in texts]
            agreeableness = (speaker["big5"]["agreeableness"] - 1) / 6
            liked = _LIKING.index(partner["opponent_likeness"]) / 4
            sides.append(Side(speaker["person"], texts, tagged, agreeableness, liked))
    return [side for side in sides if side.texts]
