"""The public sets that the metrics are fitted to and checked against, and their readings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reading import Reader, Reading
from training.public import PublicData
from training.user_state_texts import read_all


class KeptReader(Reader):
    """Reads a text once for each version of the weights, and keeps the reading on disk."""

    def __init__(self) -> None:
        super().__init__()
        self._kept: dict[str, Reading] = {}

    def read(self, texts: Sequence[str]) -> list[Reading]:
        new = list(set(texts) - self._kept.keys())
        self._kept.update(zip(new, super().read(new), strict=True))
        return [self._kept[text] for text in texts]

    def keep(self, texts: Iterable[str]) -> None:
        self._kept |= read_all(self, texts)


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
